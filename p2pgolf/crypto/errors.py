"""A failure that callers can catch without loading libsodium."""


class UnsafeLibrary(Exception):
    """The installed libsodium cannot be trusted to check what other players send."""

    def __init__(self) -> None:
        super().__init__(
            "This computer's libsodium accepts points outside the group (CVE-2025-69277), so a "
            "cheat could pass its checks. p2pgolf will not play or verify with it.\n"
            "Update libsodium, or use PyNaCl's own copy: "
            "pip install --force-reinstall --only-binary :all: PyNaCl"
        )
