"""Whether a .dvc/config may be published. Only what is known to be harmless passes."""

import re

PLAIN = r"[\w.,:/\\ ~+()-]*"
# No query, no fragment, and no user name but that of a login by SSH or HDFS.
URL = r"((ssh|hdfs)://[\w.-]+@|[a-z0-9]+://)([\w.-]+|\[[\da-f:]+\])(:\d+)?(/[\w.,/ ~+%()-]*)?"
FOLDER = r"(?!.*://).+"
PLAIN_OPTIONS = {
    "core": "analytics autostage check_update checksum_jobs hardlink_lock interactive remote",
    "cache": "shared slow_link_warning type verify",
    "exp": "auto_push",
    "plots": "auto_open",
    "parsing": "bool list",
    "hydra": "config_module config_name enabled",
    "studio": "offline",
    "remote": """
        account_name acl allow_agent allow_anonymous_login ask_passphrase ask_password auth
        cache_regions checksum_jobs client_id connect_timeout connection_timeout
        exclude_environment_credential exclude_managed_identity_credential
        exclude_shared_token_cache_credential exclude_visual_studio_code_credential
        gdrive_acknowledge_abuse gdrive_client_id gdrive_trash_only gdrive_use_service_account
        gss_auth jobs kerberos max_sessions method oss_endpoint port profile projectname
        read_timeout region replication shared sse sse_customer_algorithm sse_kms_key_id
        ssl_verify tenant_id timeout type use_https use_ssl user verify version_aware worktree
    """,
}
PLACE_OPTIONS = {
    "core": "site_cache_dir",
    "cache": "dir",
    "exp": "git_remote",
    "plots": "html_template out_dir",
    "hydra": "config_dir plugins_path",
    "remote": """
        url endpointurl cert_path configpath credentialpath key_path keyfile
        gdrive_service_account_json_file_path gdrive_user_credentials_file
    """,
}
SECTION = re.compile(r"""\['?(\w+)( "[^"]*")?'?\]""")


def doubtful_line(config: str) -> str | None:
    """The first line that may hold a key, in words that do not repeat it."""
    section = ""
    for number, line in enumerate(map(str.strip, config.splitlines()), start=1):
        if header := SECTION.fullmatch(line):
            section = header[1]
        elif line.startswith("#"):
            if not re.fullmatch(r"#[\w ,.;'()#-]*", line):
                return f"the comment in line {number}"
        elif line and not _is_harmless(section, line):
            option = re.match(r"(\w+) *=", line)
            return f"{option[1]} in line {number}" if option else f"line {number}"
    return None


def _is_harmless(section: str, line: str) -> bool:
    option, _, value = (each.strip() for each in line.partition("="))
    if option in PLACE_OPTIONS.get(section, "").split():
        pattern = f"{URL}|{FOLDER}"
    elif option in PLAIN_OPTIONS.get(section, "").split():
        pattern = PLAIN
    else:
        return False
    return "#" not in value and bool(re.fullmatch(pattern, value.strip("\"'")))
