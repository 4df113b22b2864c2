"""Synthetic answers for a stand-in phone. None of them came from a device."""


def properties(model: str, soc: str) -> dict[str, str]:
    return {
        "ro.build.fingerprint": f"synthetic/{soc}/1",
        "ro.build.version.release": "15",
        "ro.build.version.sdk": "35",
        "ro.product.manufacturer": "synthetic",
        "ro.product.model": model,
        "ro.soc.model": soc,
    }


def cpu_files() -> dict[str, str]:
    """Two Cortex-A55s and two Cortex-A76s."""
    folder = "/sys/devices/system/cpu"
    files = {f"{folder}/{name}": "0-3\n" for name in ("possible", "present", "online")}
    files |= {f"{folder}/kernel_max": "3\n", "/proc/cpuinfo": ""}
    for cores, part, khz in (((0, 1), 0xD05, 1_800_000), ((2, 3), 0xD0B, 2_400_000)):
        for core in cores:
            files[f"{folder}/cpu{core}/cpufreq/related_cpus"] = f"{cores[0]} {cores[1]}\n"
            files[f"{folder}/cpu{core}/cpufreq/cpuinfo_max_freq"] = f"{khz}\n"
            files["/proc/cpuinfo"] += (
                f"processor\t: {core}\n"
                "Features\t: fp asimd aes crc32 atomics fphp asimdhp asimdrdm asimddp\n"
                "CPU implementer\t: 0x41\nCPU architecture: 8\nCPU variant\t: 0x1\n"
                f"CPU part\t: {part:#x}\nCPU revision\t: 0\n\n"
            )
    return files


def battery(
    *, level: int = 80, celsius: float = 27, charge_uah: int = 3_200_000, usb: bool = False
) -> str:
    return f"""Current Battery Service state:
  AC powered: false
  USB powered: {str(usb).lower()}
  Wireless powered: false
  Charge counter: {charge_uah}
  status: {2 if usb else 3}
  health: 2
  present: true
  level: {level}
  scale: 100
  voltage: 4000
  temperature: {round(celsius * 10)}
  technology: Li-poly
"""


def thermalservice(*, status: int = 0, celsius: float = 28) -> str:
    skin = f"Temperature{{mValue={celsius:.1f}, mType=3, mName=skin, mStatus={status}}}"
    return f"""IsStatusOverride: false
Thermal Status: {status}
Cached temperatures:
\t{skin}
HAL Ready: true
Current temperatures from HAL:
\t{skin}
Current cooling devices from HAL:
"""
