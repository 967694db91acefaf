"""Rule 3: the server owns identity. A principal comes from a verified token, never from a model."""

import hmac
import time
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from hashlib import sha256
from ipaddress import IPv6Address, IPv6Network
from typing import Any, Literal

from shopclerk.core.errors import BadInput, BadToken, ExpiredToken, Forbidden
from shopclerk.core.text import one_line

CUSTOMER_AUDIENCE = "shopclerk:customer"
STAFF_AUDIENCE = "shopclerk:staff"
Role = Literal["viewer", "editor", "approver"]
ROLES: tuple[Role, ...] = ("viewer", "editor", "approver")
UNKNOWN_CLIENT = "unknown"  # a request that came with no usable address
_SHORTEST_KEY = 32
_LONGEST_ID = 200
_CLOCK_SKEW_SECONDS = 30

# The whole address that the current HTTP request came from, for a platform that limits by buyer.
# A turn inherits it from the request that began it. It is never stored.
visitor_address: ContextVar[str] = ContextVar("visitor_address", default="")


@dataclass(frozen=True, slots=True)
class Principal:
    kind: Literal["guest", "customer", "staff"] = "guest"
    id: str = ""
    name: str = ""
    email: str = ""
    role: Role | None = None

    @classmethod
    def staff(cls, name: str, role: str) -> "Principal":
        if role not in ROLES:
            raise BadInput(f'"{role}" is not a role. Use one of: {", ".join(ROLES)}.')
        return cls("staff", _checked(name, "A staff name"), name, role=role)

    def has_role(self, role: Role) -> bool:
        """Each role includes those before it."""
        return self.kind == "staff" and self.role in ROLES[ROLES.index(role) :]

    def require(self, role: Role) -> None:
        if not self.has_role(role):
            raise Forbidden("That takes a member of staff with the {role} role.", role=role)

    @classmethod
    def customer(cls, id: str, *, name: str = "", email: str = "") -> "Principal":
        return cls("customer", _checked(id, "A customer id"), name, email.strip().lower())


GUEST = Principal()


class SigningKey:
    """A secret that signs JWTs."""

    def __init__(self, secret: str, source: str) -> None:
        self.replace(secret, source)

    def replace(self, secret: str, source: str) -> None:
        """Changes the secret in place, so every holder of this key refuses what the old one signed."""
        if len(secret) < _SHORTEST_KEY:
            raise BadInput(f"The key in {source} is too short. Use at least {_SHORTEST_KEY} characters.")
        self._secret = secret

    def has_secret(self, secret: str) -> bool:
        return hmac.compare_digest(self._secret.encode(), secret.encode())

    def digest(self, text: str) -> str:
        """A keyed hash, for text that must be recognised again but not be read or guessed."""
        return hmac.digest(self._secret.encode(), f"digest {text}".encode(), "sha256").hex()[:32]

    def sign(self, audience: str, seconds: int, **claims: Any) -> str:
        import jwt  # it loads cryptography, and most commands sign nothing

        return jwt.encode({**claims, "aud": audience, "exp": int(time.time()) + seconds}, self._secret)

    def verify(self, audience: str, token: str) -> dict[str, Any]:
        import jwt

        try:
            return jwt.decode(
                token,
                self._secret,
                algorithms=["HS256"],
                audience=audience,
                leeway=_CLOCK_SKEW_SECONDS,
                options={"require": ["sub", "exp"]},
            )
        except jwt.ExpiredSignatureError:
            raise ExpiredToken("The token has expired. Get a new one.") from None
        except (jwt.InvalidTokenError, UnicodeError) as error:
            raise BadToken(
                f"The token is not valid ({error}). It must be an HS256 JWT signed with the shop's key, "
                f'with a string "sub", an "exp" and "aud": "{audience}".'
            ) from None


def customer_token(key: SigningKey, customer: Principal, seconds: int = 3600) -> str:
    details = {"name": customer.name, "email": customer.email}
    return key.sign(CUSTOMER_AUDIENCE, seconds, sub=customer.id, **{k: v for k, v in details.items() if v})


def verify_customer(key: SigningKey, token: str) -> Principal:
    claims = key.verify(CUSTOMER_AUDIENCE, token)
    name, email = (one_line(str(claims.get(claim) or "")) for claim in ("name", "email"))
    return Principal.customer(claims["sub"], name=name, email=email)


def secret_hash(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()


def client_network(address: str, prefix: int = 56) -> str:
    """The IPv4 address, or the IPv6 network around an address or network: a household often has a /56."""
    with suppress(ValueError):
        ip = IPv6Address(address.partition("/")[0])
        return str(ip.ipv4_mapped or IPv6Network((int(ip), prefix), strict=False))
    return address


def _checked(id: str, what: str) -> str:
    if not id.strip() or len(id) > _LONGEST_ID or not id.isprintable():
        raise BadInput(f"{what} must be 1 to {_LONGEST_ID} printable characters.")
    return id
