import pytest
from eyecontact.engines import Model
from eyecontact.tools.training.recipes.model_cards import CARD_DESCRIPTIONS, CASCADE_DESCRIPTION

DESCRIPTIONS = {**CARD_DESCRIPTIONS, "dog_cascade": CASCADE_DESCRIPTION}


@pytest.mark.parametrize("model_name", DESCRIPTIONS)
def test_shipped_card_matches_description_in_recipe(model_name):
    card = Model.from_shipped(model_name).load_card()
    expected = DESCRIPTIONS[model_name]
    assert {field_name: getattr(card, field_name) for field_name in expected} == expected
