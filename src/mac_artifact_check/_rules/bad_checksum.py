from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._model import Detail
from mac_artifact_check._rules.core.rule import Rule


def mismatch(artifact: str, checksum_file: str, stated: str, actual: str) -> Fault[Explanation]:
    words = Explanation(
        f"its checksum in {checksum_file} does not match the file",
        "Write the checksums last, after signing, stapling and repacking, and upload them again.",
        details=(Detail("stated", stated), Detail("actual", actual)),
        users_get="a failed install, from Homebrew or any script that verifies the download",
    )
    return Fault(RULE.id, (), words, artifact=artifact, paths=(checksum_file,))


RULE = Rule(
    "bad-checksum",
    summary="A checksum file does not match a file for Apple Silicon.",
    cause="The Mac file was signed, stapled or built again after its checksum was written. "
    "Homebrew, install scripts and app updaters then refuse the download.",
    severity="An error. It is found only if the checksum file is among the inputs.",
    remedy="Write the checksums in the last step before the upload.",
)
