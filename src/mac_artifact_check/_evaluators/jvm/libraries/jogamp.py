"""JogAmp's loader (GlueGen, JOGL, JOAL, JOCL), which takes one folder of each natives jar whole.

Its own code first works out the platform by parsing the JVM's binaries, which cannot be followed.
"""

from contextlib import suppress
from posixpath import basename

from mac_artifact_check._evaluators.jvm.hosts import TEMPORARY
from mac_artifact_check._evaluators.jvm.models import LOADS, REPLACED, Call, define
from mac_artifact_check._evaluators.jvm.values import ThrownError, Value

LOADER = "com/jogamp/common/jvm/JNILibLoaderBase"


def _extract(call: Call, *ignored: Value) -> bool:
    world = call.world
    world.properties_read.update(("os.name", "os.arch"))
    platform = "macosx-universal" if world.host.is_mac else "linux-amd64"
    # Each library is really loaded later, in an order that is not followed.
    world.writes_unseen = True
    for resource in world.natives_in(f"natives/{platform}"):
        world.request(resource)
        world.write(path := f"{TEMPORARY}/jogamp/{basename(resource)}", resource)
        with suppress(ThrownError):
            world.load(path)
    return True


REPLACED.add(LOADER)
LOADS[LOADER] = ("addNativeJarLibs", "addNativeJarLibsJoglCfg")
define(LOADER, {" ".join(LOADS[LOADER]): _extract})
