"""Small inputs with their right results, from the files in cases/."""

import pytest
from case_checks import check_case, read_cases

CASES = read_cases()


@pytest.mark.parametrize("name", CASES)
def test_case(name, request):
    if "tokenizer" in CASES[name]["options"]:
        request.getfixturevalue("vocabularies")
    check_case(CASES[name])
