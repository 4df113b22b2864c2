"""Makes this machine tell the library that it is an Android phone."""

from support.paths import BUILD


def phone(soc: str, build: str) -> dict[str, str]:
    """The environment of a launch."""
    return {
        "LD_PRELOAD": str(BUILD / "tests/libandroid_properties.so"),
        "ro.build.version.sdk": "35",
        "ro.soc.model": soc,
        "ro.product.manufacturer": "made-up",
        "ro.product.model": f"{soc} phone",
        "ro.build.fingerprint": f"made-up/{soc}/{build}",
    }
