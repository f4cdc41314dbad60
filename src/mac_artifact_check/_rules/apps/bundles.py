"""Turns the flaws in an app's Info.plist, or an installer's Distribution, into faults."""

from collections.abc import Iterator
from posixpath import basename

from mac_artifact_check._doubts import Doubt
from mac_artifact_check._doubts.apps import LaunchDoubt, SealDoubt
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._loaders.apps.launchers import Flaw, LauncherFlaw
from mac_artifact_check._rules.core.inspection import Inspection

_DOUBTS: dict[Flaw, Doubt] = {
    Flaw.OTHER_CASE: LaunchDoubt.CASE_IGNORED,
    Flaw.SCRIPT_UNDER_ROSETTA: LaunchDoubt.ROSETTA,
    Flaw.INSTALLER_UNDER_ROSETTA: LaunchDoubt.ROSETTA,
}


def bundle_faults(rule: str, inspection: Inspection) -> Iterator[Fault[Explanation]]:
    for found, is_opened in inspection.signed_code.launcher_flaws():
        doubts = (_DOUBTS.get(found.flaw), None if is_opened else SealDoubt.BURIED)
        yield Fault(
            rule,
            (found.flaw.name, found.path),
            _explain(found, basename(found.path or inspection.package.origin.name)),
            artifact=inspection.artifact,
            paths=(found.path,) if found.path else (),
            doubts=tuple(filter(None, doubts)),
        )


def _explain(found: LauncherFlaw, file_name: str) -> Explanation:
    app, executable, name = found.path, found.executable, file_name.removesuffix(".app")
    wont_open = f"The application “{name}” can’t be opened."  # noqa: RUF001
    rosetta = f"To open “{name}”, you need to install Rosetta."
    rename = "Make CFBundleExecutable in Info.plist the exact name of the file in Contents/MacOS."
    match found.flaw:
        case Flaw.NO_EXECUTABLE:
            message = (
                f"The main executable of {app}, Contents/MacOS/{executable}, is missing or empty"
            )
            return Explanation(message, rename, users_see=wont_open)
        case Flaw.NO_APP_FOLDER:
            return Explanation(
                "It holds an app's Contents folder, without the .app folder around it",
                "Pack the .app folder itself, with `ditto -c -k --sequesterRsrc --keepParent`. "
                "actions/upload-artifact leaves that folder out, so give it the packed file.",
                users_get="a folder named Contents, and no app to open",
            )
        case Flaw.OTHER_CASE:
            message = f"The Info.plist of {app} spells {executable} in the wrong letter case"
            return Explanation(message, rename, users_see=wont_open)
        case Flaw.SCRIPT_NOT_EXECUTABLE:
            return Explanation(
                f"The script that starts {app}, Contents/MacOS/{executable}, is not executable",
                "Run `chmod +x` on it, and pack the app with a tool that keeps file modes.",
                users_see=wont_open,
            )
        case Flaw.SCRIPT_UNDER_ROSETTA:
            return Explanation(
                f"{app} is started by a script, so macOS assumes that it is for Intel",
                "In Info.plist, set LSArchitecturePriority to an array that starts with arm64.",
                users_see=rosetta,
            )
        case Flaw.INSTALLER_UNDER_ROSETTA:
            return Explanation(
                f"{app or 'The installer'} does not say that it supports Apple Silicon",
                'Add `hostArchitectures="arm64,x86_64"` to the `<options>` element of the '
                "Distribution file that you give to productbuild.",
                users_see=f"To install “{name}”, you need to install Rosetta.",
            )
