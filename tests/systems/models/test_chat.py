import pytest
import torch

from lexboard.systems import Execution, Model
from lexboard.systems.models.chat import ChatModel

PLAIN = "{{ messages[0].content }}"


@pytest.fixture
def chat(look_alike):
    def load(template, **decoding):
        def change(network, tokenizer):
            tokenizer.chat_template = template
            network.generation_config.update(**decoding)

        folder, network, tokenizer = look_alike("Llama", change, initializer_range=0.02)
        return ChatModel(Model(folder), Execution(precision="float32")), network, tokenizer

    return load


def test_decoding_is_greedy_whatever_the_model_recommends(chat):
    model, network, tokenizer = chat(
        PLAIN, repetition_penalty=5.0, num_beams=2, no_repeat_ngram_size=1, do_sample=True
    )
    asked = len(ids := tokenizer.encode(prompt := "The vast dog saw the big cat."))
    for _ in range(40):
        ids.append(int(network(torch.tensor([ids])).logits[0, -1].argmax()))
    assert len(set(ids[asked:])) < 40
    assert next(model.reply([prompt], 40)) == (tokenizer.decode(ids[asked:]), True, asked, 40)


def test_the_template_gets_no_date_and_no_leave_to_think(chat):
    model, _, tokenizer = chat(
        "{{ strftime_now('%Y') }}{{ date_string | default('26 July') }}"
        "{{ '' if enable_thinking is false else 'Think hard.' }}" + PLAIN
    )
    assert next(model.reply(["The dog"], 1))[2] == len(tokenizer.encode("The dog"))


def test_reasoning_that_the_template_opens_is_marked_in_the_reply(chat):
    model, *_ = chat(PLAIN + "<think>\n")
    assert next(model.reply(["The dog"], 2))[0].startswith("<think>")
