"""The check in code on what the model writes. It objects only where it is sure."""

from .assurances import allergen_claim
from .evidence import Evidence, EvidenceSource, SupportedFigure, approved, facts_in, prices, unit_of
from .judge import codes_in, makes_claims, objection
from .links import find_links, host_of
from .wording import clause_around, has, kinds_in
