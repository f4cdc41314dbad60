"""Doubts about what a jar's loader needs on Apple Silicon."""

from mac_artifact_check._doubts import Doubt, warning


class JarDoubt(Doubt):
    BUNDLED = warning(
        "the file belongs to a bundled dependency, which the project's own code was not seen to "
        "need on a Mac"
    )
    BUNDLED_PAST_BOUND = warning(
        "the file belongs to a bundled dependency, and whether the project's own code needs it was "
        "not checked: there was too much code to follow"
    )
    ONE_SYSTEM_HELPER = warning(
        "the library is built for only one other system, so the code that tries to load it "
        "probably expects that to fail on a Mac"
    )
    EXTRACTED_ONLY = warning("the loader unpacks this file, but was not seen to load it")
    SPARE_COPY = warning("the loader uses another copy of this library")
    STARTED_ELSEWHERE = warning(
        "the program needs a library from another jar, and the code that starts it may unpack "
        "the two together"
    )
    SIDE_PROGRAM = warning(
        "no code was seen to start this program, and the jar's other native files work"
    )
    NEED_UNKNOWN = warning("it is not known whether the jar needs this file on Apple Silicon")
    OTHER_JAR = warning(
        "the missing library may come from a jar that was not part of this check",
        "To find out, pass the jars that this one depends on with `--with`, or use "
        "`--fetch-dependencies`.",
    )
    CARRIES_ON = warning("the loader carries on without the library")
    HAS_FLAG = warning(
        "the loader only records that the library is absent, so the jar may fall back on plain Java"
    )
    SEPARATE_ENTRY = warning(
        "the jar's Mac libraries load without this one, which only Linux was seen to get"
    )
    NO_CONTROL = warning(
        "the loader's code may have been misread: it was not seen to find this library on an Intel "
        "Mac or on Linux either",
        "If those builds are in other jars, pass them with `--with` to find out.",
    )
    LEFT_BEHIND = warning(
        "the loader was not seen to find this library on any platform, so the jar may do without it"
    )
    NOT_ASKED_FOR = warning(
        "on Apple Silicon the loader neither asks for the library nor fails, so it may not need it"
    )
    REFUSES_MACS = warning("the loader refuses to run on any Mac, which may be intended")
    LINUX_ONLY = warning(
        "the jar has this library only for Linux, and its loader never asks for a Mac library, "
        "which may be intended"
    )
    CLASS_MAY_BE_UNUSED = warning("it fails only when that class is used")
