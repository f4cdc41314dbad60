"""How to sign, entitle and notarize an app, in the terms of the tool that packaged it."""

from mac_artifact_check._loaders.apps.toolchain import Toolchain

SEAL = {
    Toolchain.ELECTRON: (
        'In electron-builder, set `mac.identity` to your certificate, or to "-" to sign ad hoc '
        "(with `mac.hardenedRuntime: false`). Make any change to the app in `afterPack`, which "
        "runs before signing."
    ),
    Toolchain.TAURI: (
        'In tauri.conf.json, set `bundle.macOS.signingIdentity` to your certificate, or to "-" to '
        "sign ad hoc, and change nothing in the app afterwards."
    ),
    Toolchain.PLAIN: (
        "Sign the app as the last step before packing it: `codesign --force --deep --sign - "
        "{app}`, with your certificate in place of `-` if you have one. On Linux, use "
        "`rcodesign sign {app}`."
    ),
}
ENTITLEMENTS = {
    Toolchain.ELECTRON: (
        "In electron-builder, the entitlements are in the files that `mac.entitlements` and "
        "`mac.entitlementsInherit` name."
    ),
    Toolchain.TAURI: (
        "In tauri.conf.json, `bundle.macOS.entitlements` names the file of entitlements."
    ),
    Toolchain.PLAIN: "Give the entitlements to codesign with `--entitlements FILE`.",
}
HARDENING = {
    Toolchain.ELECTRON: "In electron-builder, that is the `mac.hardenedRuntime` setting.",
    Toolchain.TAURI: "In tauri.conf.json, that is the `bundle.macOS.hardenedRuntime` setting.",
    Toolchain.PLAIN: "With codesign, that is `--options runtime`.",
}
PROFILE = {
    Toolchain.ELECTRON: "In electron-builder, `mac.provisioningProfile` names the profile.",
    Toolchain.TAURI: "In tauri.conf.json, add embedded.provisionprofile to `bundle.macOS.files`.",
    Toolchain.PLAIN: "Copy the profile to Contents/embedded.provisionprofile before you sign.",
}
NOTARIZE = {
    Toolchain.ELECTRON: (
        "Give electron-builder a Developer ID certificate in CSC_LINK and CSC_KEY_PASSWORD, and "
        "set APPLE_API_KEY, APPLE_API_KEY_ID and APPLE_API_ISSUER so that it notarizes the app."
    ),
    Toolchain.TAURI: (
        "Give Tauri a Developer ID certificate in APPLE_CERTIFICATE and "
        "APPLE_CERTIFICATE_PASSWORD, and set APPLE_API_KEY, APPLE_API_KEY_PATH and "
        "APPLE_API_ISSUER so that it notarizes the app."
    ),
    Toolchain.PLAIN: (
        "Sign all its code, from the inside out, with `codesign --force --options runtime "
        "--timestamp --sign 'Developer ID Application'`, and send it to Apple with "
        "`xcrun notarytool submit`."
    ),
}
NOTARIZE_INSTALLER = (
    "Sign it with `productsign --sign 'Developer ID Installer'`, and send it to Apple with "
    "`xcrun notarytool submit`."
)
