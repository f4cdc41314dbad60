"""Doubts about whether a failure in a real run is the package's fault."""

from mac_artifact_check._doubts import Doubt, warning

_TEST_IT = "To find out, pass a `--test-command` that uses it as your users do."
_GIVE_IT = "To find out, supply the missing package with `--with`."


class RunDoubt(Doubt):
    LOADS_WITHOUT_IT = warning("the package loads without it")
    BROUGHT_ALONG = warning("it may come with a library that users are told to install", _TEST_IT)
    UNDECLARED_MODULE = warning("it needs a module that the wheel does not require", _GIVE_IT)
    ABSENT_CLASS = warning("it needs a class from a jar that was not given", _GIVE_IT)
    OPTIONAL_PEER = warning("it needs an optional peer dependency", _GIVE_IT)
    ABSENT_REQUIREMENT = warning("the packages that it requires were not installed", _GIVE_IT)
    NOT_USED_ALONE = warning("it may not be meant to be loaded or called on its own", _TEST_IT)
    SCRIPT_NOT_RUN = warning(
        "its install script, which was not run, may build or fetch what is missing", _TEST_IT
    )
    IS_A_PROGRAM = warning(
        "its main file may be a program to run, and not a module to require", _TEST_IT
    )
    NOT_YET_NOTARIZED = warning(
        "nothing says that this build is meant to be notarized already",
        "Pass `--signing notarized` to make this an error.",
        is_fact=True,
    )
    PLUG_IN = warning("it may be a plug-in whose host program supplies the symbol", _TEST_IT)
    PROGRAM_MAY_FIND_IT = warning(
        "the program beside it may find that library through its own search paths", _TEST_IT
    )
