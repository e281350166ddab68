"""The routes for learning platforms: those that open the console by LTI, and the Moodle sites that fill datasets."""

from typing import Any

from ._connection import Connection, Document


class Platforms(Connection):
    def platforms(self) -> Document:
        """Return the platforms with their courses, the open invitations, and the tool's own addresses."""
        return self._document("GET /v1/lti/platforms")

    def add_platform(self, name: str, dataset: str, **registration: Any) -> Document:
        """Register a platform by hand, with its issuer, client_id, deployments, auth_url, keys_url and token_url."""
        return self._document("POST /v1/lti/platforms", json={"name": name, "dataset": dataset, **registration})

    def edit_platform(self, platform: str, **changes: Any) -> Document:
        """Change a platform, given its id. Its sessions end."""
        present: Document = next((one for one in self.platforms()["platforms"] if one["id"] == platform), {})
        kept = {field: value for field, value in present.items() if field not in {"id", "created", "courses"}}
        return self._document("PUT /v1/lti/platforms/{platform}", platform, json=kept | changes)

    def remove_platform(self, platform: str) -> None:
        """Remove a platform, given its id, and end its sessions."""
        self._call("DELETE /v1/lti/platforms/{platform}", platform)

    def invite_platform(self, name: str, dataset: str, address: str, **settings: Any) -> Document:
        """Let the platform at an address register itself. The url to give it is returned only this once."""
        invitation = {"name": name, "dataset": dataset, "address": address, **settings}
        return self._document("POST /v1/lti/invitations", json=invitation)

    def withdraw_invitation(self, invitation: str) -> None:
        """End an invitation that has not been used, given its id."""
        self._call("DELETE /v1/lti/invitations/{invitation}", invitation)

    def replace_tool_key(self) -> Document:
        """Replace the key with which the server asks platforms for their rosters."""
        return self._document("POST /v1/lti/key")

    def connections(self) -> Document:
        """Return the Moodle sites that fill datasets, with the last good sync and the last failure of each."""
        return self._document("GET /v1/connections")

    def sync(self, dataset: str, *, overwrite: bool = False) -> Document:
        """Fetch what is new in Moodle, and wait for it. With overwrite, Moodle's marks replace every edit."""
        job = self._call("POST /v1/datasets/{dataset}/syncs", dataset, json={"overwrite": overwrite})
        return dict(self.wait(job["id"]))
