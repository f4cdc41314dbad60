"""The last step: deliver the stored report, and only then let the job fail."""

from mac_artifact_check._action.inputs import PublishInputs
from mac_artifact_check._action.pull_request import current_pull_requests, is_for_a_pull_request
from mac_artifact_check._action.trust import has_no_secrets
from mac_artifact_check._clients.github_event import event_name
from mac_artifact_check._publish import job
from mac_artifact_check._publish.deliver import Delivery
from mac_artifact_check._report.stored import load_report


def main(report_path: str, gate_code: str) -> int:
    """Return the check's exit code, or a worse one if the report could not be delivered."""
    inputs = PublishInputs.read()
    delivery = Delivery(load_report(report_path), inputs.key)
    if inputs.s3:
        delivery.to_s3(inputs.s3)
        if has_no_secrets():
            _forgive(delivery, 0, "This pull request's runs get no secrets.")
    job.write_summary(delivery.report, [(link.label, link.unsigned) for link in delivery.links])
    job.annotate_report(delivery.report)
    if inputs.comment != "never":
        earlier = len(delivery.failures)
        _comment(delivery, inputs)
        if event_name() != "workflow_run":  # where the comment is the job's whole purpose
            cause = "This pull request's token is read-only. " if has_no_secrets() else ""
            _forgive(delivery, earlier, f"{cause}The report is in the job summary.")
    if inputs.release:
        delivery.to_release(inputs.release, publish_draft=inputs.publish_draft)
    for line in delivery.lines:
        print(line)
    for problem in filter(None, [*delivery.failures, delivery.refusal]):
        job.annotate("error", problem)
    return max(int(gate_code), 2 if delivery.failures else 1 if delivery.refusal else 0)


def _comment(delivery: Delivery, inputs: PublishInputs) -> None:
    numbers = [inputs.pr] if inputs.pr else []
    if not numbers and is_for_a_pull_request():
        with delivery.attempting("look up the pull request"):
            numbers = current_pull_requests()
            if not numbers:
                delivery.lines.append(
                    "No comment was written: this is not the latest commit of an open pull request."
                )
    report = delivery.report
    problems = report.verdict != "pass" or report.count("warning") > 0
    for number in numbers:
        delivery.to_pull_request(number, create=problems or inputs.comment == "always")


def _forgive(delivery: Delivery, first: int, explanation: str) -> None:
    """Make warnings of the failures from `first` on, so that they leave the verdict alone."""
    for failure in delivery.failures[first:]:
        job.annotate("warning", f"{failure}. {explanation}")
    del delivery.failures[first:]
