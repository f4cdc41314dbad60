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
    summary="A checksum file does not match an Apple Silicon asset.",
    cause="The Mac asset was signed, stapled or built again after its checksum was written. Mac "
    "builds often come from a job of their own, which replaces the file later.",
    severity="An error. The checksum file has to be among the inputs. Lines for other platforms' "
    "files, and for files that were not given, are passed over.",
    remedy="Write the checksums in the last step before the upload.",
)
