"""Doubts about what a jar's loader needs on Apple Silicon."""

from mac_artifact_check._doubts import Doubt, warning


class JarDoubt(Doubt):
    BUNDLED = warning(
        "it belongs to a bundled library that the project's own code was not seen to reach on a Mac"
    )
    ONE_SYSTEM_HELPER = warning("it is built for one other system, so its callers expect a failure")
    EXTRACTED_ONLY = warning("the loader unpacks this file and was not seen to load it")
    SPARE_COPY = warning("the loader takes another copy of this library")
    STARTED_ELSEWHERE = warning(
        "the program links another jar's library, and whatever starts it may bring them together"
    )
    SIDE_PROGRAM = warning(
        "no code was seen to start this program, and the jar's other native files work"
    )
    NEED_UNKNOWN = warning("it is not known whether Apple Silicon needs this file")
    OTHER_JAR = warning(
        "the loader may take the library from a jar that was not given",
        "Pass the jars that this one depends on with --with to settle it.",
    )
    CARRIES_ON = warning("the loader carries on without the library")
    NO_CONTROL = warning("no other platform's build is there to confirm how the loader was read")
    NOT_ASKED_FOR = warning("the loader may not need the library on Apple Silicon")
    REFUSES_MACS = warning("the loader turns every Mac away, perhaps by design")
    LINUX_ONLY = warning("only Linux is served and the loader knows no Mac name, perhaps by design")
    CLASS_MAY_BE_UNUSED = warning("it fails only once that class is used")
