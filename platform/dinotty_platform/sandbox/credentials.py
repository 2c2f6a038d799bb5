"""The usual places of a person's credentials: files, sockets and environment variables."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

_IN_HOME = (
    # Keys and keyrings.
    *(".ssh", ".gnupg", ".password-store", ".pki", ".1password", ".Xauthority", ".ICEauthority"),
    *(".gnome2/keyrings", "Library/Keychains", ".keychain"),
    # Clouds and containers.
    *(".aws", ".azure", ".kube", ".oci", ".boto", ".s3cfg", ".vault-token", ".terraformrc"),
    *(".terraform.d/credentials.tfrc.json", ".docker", ".colima", ".lima", ".orbstack", ".rd"),
    # Repositories, registries and databases.
    *(".netrc", ".authinfo", ".git-credentials", ".git-credential-cache", ".npmrc", ".pypirc"),
    *(".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials", ".m2/settings.xml"),
    *(".gradle/gradle.properties", ".pgpass", ".my.cnf", ".cache/huggingface/token"),
    # Coding agents.
    *(".claude", ".claude.json", ".codex", ".gemini"),
    # Browsers, and on macOS the private data of every app.
    *(".mozilla", ".thunderbird", ".var/app", "snap/firefox", "snap/chromium", "Library/Cookies"),
    *("Library/Containers", "Library/Group Containers", "Library/Safari"),
    # Passwords end up in histories by mistake.
    *(".bash_history", ".zsh_history", ".psql_history", ".mysql_history", ".python_history"),
)
_IN_CONFIG = (
    *("dinotty", "gh", "glab-cli", "hub", "git/credentials", "gcloud", "doctl", "rclone", "op"),
    *("sops", "containers/auth.json", "github-copilot", "pypoetry/auth.toml", "1Password"),
    *("Bitwarden", "Bitwarden CLI", "google-chrome", "Google/Chrome", "chromium", "Firefox"),
    *("BraveSoftware", "microsoft-edge", "Microsoft Edge", "mozilla"),
)
_IN_DATA = ("keyrings", "kwalletd", "python_keyring", "uv/credentials", "fish/fish_history")

# Each of these holds the path of a credential or of a socket.
_PATH_VARIABLES = (
    *("SSH_AUTH_SOCK", "DOCKER_HOST", "CONTAINER_HOST", "DBUS_SESSION_BUS_ADDRESS", "XAUTHORITY"),
    *("GNUPGHOME", "GNOME_KEYRING_CONTROL", "KUBECONFIG", "DOCKER_CONFIG", "PASSWORD_STORE_DIR"),
    *("AWS_SHARED_CREDENTIALS_FILE", "GOOGLE_APPLICATION_CREDENTIALS", "NETRC", "XDG_RUNTIME_DIR"),
)
_PATH = re.compile(r"(?:unix:(?://|path=))?(/[^,]+)")
_SECRET_NAME = re.compile(
    r"TOKEN(?!IZER)|SECRET|PASSW|PASSPHRASE|CREDENTIAL|APIKEY|(?:^|_)(?:KEY|PASS|PAT|AUTH)(?:_|$)",
    re.IGNORECASE,
)
_PASSWORD_IN_URL = re.compile(r"://[^/@\s]*:[^/@\s]+@")


def usual_paths(env: Mapping[str, str]) -> Iterator[Path]:
    """For the person whose environment this is. Most of them do not exist."""
    home = Path(env["HOME"])
    configs = {home / ".config", home / "Library/Application Support", env.get("XDG_CONFIG_HOME")}
    data = {home / ".local/share", env.get("XDG_DATA_HOME")}
    for folders, names in (({home}, _IN_HOME), (configs, _IN_CONFIG), (data, _IN_DATA)):
        yield from (Path(folder, name) for folder in folders if folder for name in names)
    for name in _PATH_VARIABLES:
        if (match := _PATH.match(env.get(name, ""))) and not home.is_relative_to(match[1]):
            yield Path(match[1])


def is_credential(name: str, value: str) -> bool:
    """Whether an environment variable seems to hold a credential, or to lead to one."""
    return bool(
        name in _PATH_VARIABLES or _SECRET_NAME.search(name) or _PASSWORD_IN_URL.search(value)
    )


def npm_registry(home: str) -> dict[str, str]:
    """The default registry of the hidden `.npmrc`, as the variable that npm takes instead."""
    with suppress(OSError):
        text = os.fsdecode(Path(home, ".npmrc").read_bytes())
        if match := re.search(r"""^\s*registry\s*=\s*["']?([^\s@"']+)["']?\s*$""", text, re.M):
            return {"npm_config_registry": match[1]}
    return {}
