"""Sign-in by LDAP. Imported only when it is configured, since it needs the `ldap` extra."""

from typing import Any

import ldap
from django.conf import settings
from django.contrib.auth.models import User
from django_auth_ldap.backend import LDAPBackend
from django_auth_ldap.config import LDAPSearch

from reports.accounts.staff import record_membership

TIMEOUT_SECONDS = 5
# posixGroup, groupOfNames and groupOfUniqueNames, so that a site need not say which it has.
_MEMBER = "(&(cn=%(group)s)(|(memberUid=%(name)s)(member=%(dn)s)(uniqueMember=%(dn)s)))"


class DirectoryBackend(LDAPBackend):  # type: ignore[misc]
    @property
    def default_settings(self) -> dict[str, Any]:
        config = settings.CONFIG
        return {
            "SERVER_URI": config.ldap_url,
            "START_TLS": config.ldap_start_tls,
            "BIND_DN": config.ldap_bind_dn,
            "BIND_PASSWORD": config.ldap_bind_password,
            "USER_SEARCH": LDAPSearch(config.ldap_base, ldap.SCOPE_SUBTREE, f"({config.ldap_name_attribute}=%(user)s)"),
            # The account takes the directory's spelling of the name, not the one that was typed.
            "USER_QUERY_FIELD": "username",
            "USER_ATTR_MAP": {"username": config.ldap_name_attribute, "email": "mail"},
            "CONNECTION_OPTIONS": {
                ldap.OPT_NETWORK_TIMEOUT: TIMEOUT_SECONDS,
                ldap.OPT_TIMEOUT: TIMEOUT_SECONDS,
                ldap.OPT_REFERRALS: 0,
            },
        }

    def authenticate_ldap_user(self, ldap_user: Any, password: str) -> User | None:
        user: User | None = super().authenticate_ldap_user(ldap_user, password)
        if user and (group := settings.CONFIG.staff_group):
            search = LDAPSearch(settings.CONFIG.ldap_base, ldap.SCOPE_SUBTREE, _MEMBER, attrlist=["cn"])
            found = search.execute(ldap_user.connection, {"group": group, "name": user.username, "dn": ldap_user.dn})
            record_membership(user, bool(found))
        return user

    def get_user(self, user_id: int) -> User | None:
        """The stock backend keeps a disabled account's session alive."""
        return User.objects.filter(pk=user_id, is_active=True).first()
