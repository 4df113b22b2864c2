"""A folder with a key pair, in which policies are signed and explained."""

from dataclasses import dataclass
from pathlib import Path

from support.command import Argument, Outcome, seatrial
from support.report import Json, parse_json

PHONE = {
    "ro.soc.model": "SM8550",
    "ro.product.manufacturer": "Acme",
    "ro.product.model": "Phone 1",
    "ro.build.version.sdk": "34",
    "ro.build.fingerprint": "acme/one/one:14/UP1A/7:user/release-keys",
}


def policy(*rules: str, version: int = 1, expires: str = "2099-12-31", more: str = "") -> str:
    """Each rule is the inside of a flow map, less its reason."""
    items = ",".join(f"\n  {{reason: a test, {rule}}}" for rule in rules)
    return f"version: {version}\nexpires: {expires}\nrules: [{items}]\n{more}"


@dataclass(frozen=True)
class Desk:
    folder: Path

    @property
    def rules(self) -> Path:
        return self.folder / "rules.yaml"

    @property
    def signed(self) -> Path:
        return self.folder / "policy.txt"

    def key(self, name: str = "release") -> Path:
        """The secret key of this name, made on first use."""
        path = self.folder / f"{name}.key"
        if not path.exists():
            assert seatrial("policy", "keygen", "--out", self.folder / name).status == 0
        return path

    def pub(self, name: str = "release") -> Path:
        return self.key(name).with_suffix(".pub")

    def props(self, changes: dict[str, str] | None = None) -> Path:
        path = self.folder / "getprop.txt"
        values = PHONE | (changes or {})
        path.write_text("".join(f"[{name}]: [{value}]\n" for name, value in values.items()))
        return path

    def try_sign(self, yaml: str, *keys: Path, out: Path | None = None) -> Outcome:
        self.rules.write_text(yaml)
        flags = [word for key in keys or [self.key()] for word in ("--key", str(key))]
        return seatrial("policy", "sign", self.rules, *flags, "--out", out or self.signed)

    def sign(self, yaml: str, *keys: Path) -> None:
        outcome = self.try_sign(yaml, *keys)
        assert outcome.status == 0, outcome.stderr

    def try_explain(
        self, backend: str, *more: Argument, key: Path | None = None, props: Path | None = None
    ) -> Outcome:
        files = (self.signed, "--key", key or self.pub(), "--props", props or self.props())
        return seatrial("policy", "explain", *files, "--backend", backend, *more)

    def explain(
        self, backend: str, *more: Argument, key: Path | None = None, props: Path | None = None
    ) -> Json:
        outcome = self.try_explain(backend, *more, "--json", "-", key=key, props=props)
        assert outcome.status == 0, outcome.stderr
        return parse_json(outcome.stdout)
