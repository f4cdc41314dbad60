"""Reports for the renderers' tests."""

from mac_artifact_check._model import (
    Artifact,
    Change,
    Detail,
    Finding,
    IgnoredFinding,
    NotChecked,
    Report,
    Run,
    Target,
)
from mac_artifact_check._versions import MacOS, MacOSRange

MANGLED = "__ZN10tensorflow8OpKernel11TraceStringERKNS_15OpKernelContextEb"
READABLE = "tensorflow::OpKernel::TraceString(tensorflow::OpKernelContext const&, bool)"
COMMAND = (
    "install_name_tool -change /opt/homebrew/lib/libz.dylib @loader_path/libz.dylib demo/_a.so"
)


def artifact(name="demo.whl", **fields):
    defaults = {"sha256": "0" * 64, "format": "wheel", "arm64_files": ("demo/_a.so",)}
    return Artifact(id=name, name=name, **defaults | fields)


def finding(**fields):
    defaults = {
        "rule": "external-library",
        "severity": "error",
        "artifact": "demo.whl",
        "message": "demo/_a.so needs libz.dylib, which a clean Mac lacks",
        "fingerprint": "0123456789abcdef",
    }
    return Finding(**defaults | fields)


def wheel(runtime, platform="macosx_12_0_arm64", **fields):
    name = f"demo-2.0-{runtime}-{runtime}-{platform}.whl"
    targets = (Target(runtime, platform, "arm64" in platform),)
    return artifact(name, project="demo", version="2.0", targets=targets, **fields)


def full_report():
    """One that uses every field of the model."""
    built = {
        "claimed_macos": MacOS(12),
        "built_for_macos": MacOS(12),
        "toolchains": ("ld 1115.7.3, SDK 14.5",),
        "outside_links": ("/opt/homebrew/lib/libz.dylib",),
    }
    old = wheel("cp39", **built, runs=(Run("macOS 15.6 arm64", MacOS(15, 6), "failed", "abort"),))
    new = wheel("cp312", **built, runs=(Run("macOS 26.0 arm64", MacOS(26), "passed"),))
    linux = wheel("cp313", "manylinux_2_28_x86_64", skipped=True, skip_reason="built for Linux")
    linked = {
        "paths": ("demo/_a.so",),
        "details": (
            Detail("links", "/opt/homebrew/lib/libz.dylib"),
            Detail("users see", "Library not loaded: /opt/homebrew/lib/libz.dylib"),
        ),
        "chain": ("demo/_a.so", "demo/libcore.dylib", "/opt/homebrew/lib/libz.dylib"),
        "advice": "bundle the library, then relink:",
        "commands": (COMMAND, "codesign --force --sign - demo/_a.so"),
        "prevention": "run `delocate-wheel` after the build",
        "history": "new",
    }
    return Report(
        artifacts=(old, new, linux),
        findings=(
            finding(artifact=old.id, evidence="confirmed", **linked),
            finding(artifact=new.id, evidence="contradicted", **linked),
            finding(
                rule="missing-symbol",
                severity="warning",
                artifact=new.id,
                message=f"demo/_b.so imports {MANGLED}, which is missing",
                fingerprint="1",
                symbols=(MANGLED, *(f"_plain{n}" for n in range(30))),
                macos=(MacOSRange(MacOS(12), MacOS(13, 2)),),
                component="libkernels",
                history="old",
            ),
            finding(rule="min-os", severity="note", artifact=new.id, message="a quiet remark"),
        ),
        not_checked=(NotChecked(new.id, "links into torch: pass it with `--with`"),),
        ignored=(IgnoredFinding(finding(rule="bad-signature"), "signed when installed"),),
        notices=("the ignore entry for bad-tag matches nothing",),
        gate=MacOSRange(MacOS(14), MacOS.parse("26", upper=True)),
        strict=True,
        partial=True,
        expect=("*arm64*",),
        ignored_rules=("bad-tag",),
        config="pyproject.toml",
        baseline="pkg:pypi/demo@1.0",
        mended=(finding(rule="wrong-arch", message="demo/_c.so is built for Intel only"),),
        changes=(Change(new.id, "the SDK went from 13.1 to 14.5"),),
    )
