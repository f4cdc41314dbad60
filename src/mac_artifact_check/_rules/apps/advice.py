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
        "{app}`, with your certificate in place of `-` if you have one. With no Mac, install the "
        "separate tool rcodesign (`cargo install apple-codesign`) and run `rcodesign sign {app}`."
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
    Toolchain.PLAIN: "With codesign, add `--options runtime`.",
}
NO_HARDENING = {
    Toolchain.ELECTRON: "in electron-builder, set `mac.hardenedRuntime` to false",
    Toolchain.TAURI: "in tauri.conf.json, set `bundle.macOS.hardenedRuntime` to false",
    Toolchain.PLAIN: "leave out `--options runtime` when you run codesign",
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
        "Run `codesign --force --options runtime --timestamp --sign 'Developer ID Application' "
        "FILE` on its libraries and helpers first, and on the app last. Zip it and send it to "
        "Apple with `xcrun notarytool submit ZIP --keychain-profile PROFILE --wait`. Then run "
        "`xcrun stapler staple APP` and pack the app again."
    ),
}
NOTARIZE_PROGRAM = (
    "Run `codesign --force --options runtime --timestamp --sign 'Developer ID Application' FILE` "
    "on it and its libraries. Zip them and send them to Apple with "
    "`xcrun notarytool submit ZIP --keychain-profile PROFILE --wait`."
)
NOTARIZE_INSTALLER = (
    "Run `productsign --sign 'Developer ID Installer' UNSIGNED.pkg SIGNED.pkg`, and send it to "
    "Apple with `xcrun notarytool submit SIGNED.pkg --keychain-profile PROFILE --wait`. Then run "
    "`xcrun stapler staple SIGNED.pkg`."
)
PAID_ACCOUNT = "A Developer ID needs a paid Apple Developer account."
