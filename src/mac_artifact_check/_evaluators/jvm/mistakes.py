"""Tells a fault in the evaluator from a value that is simply unknown.

Damaged bytecode raises the same Python errors as a mistake in a model, and must not end a check.
So these errors are logged, and the tests, whose bytecode is sound, fail on any such record.
"""

import logging

from mac_artifact_check._classfile.reader import MemberRef

ILL_TYPED = (TypeError, ValueError, LookupError, AttributeError, ArithmeticError)
LOGGER = logging.getLogger(__name__)


def record(member: MemberRef) -> None:
    """Log the exception that is being handled."""
    LOGGER.debug("could not evaluate %s.%s%s", *member, exc_info=True)
