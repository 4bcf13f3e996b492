"""Runs one ONNX file on one text, and pools the result as the model's recipe says."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final

from scrapy_htmlplain.search.models.files import TOKENIZER
from scrapy_htmlplain.search.models.recipe import POOLINGS, Recipe

if TYPE_CHECKING:
    from scrapy_htmlplain.search.embedding import Vector

_SENTENCE_OUTPUT: Final = "sentence_embedding"


class Encoder:
    def __init__(self, recipe: Recipe, weights: Path, most_tokens: int) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        self._recipe = recipe
        tokenizer = Tokenizer.from_file(str(recipe.folder / TOKENIZER))
        tokenizer.padding, tokenizer.truncation = None, Truncation(most_tokens)
        self._tokenizer = tokenizer.compile()
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = int(os.environ.get("OMP_NUM_THREADS") or 0)
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._output = _choose_output(self._session.get_outputs(), recipe)

    def embed(self, prompt: str, text: str) -> "Vector":
        """One text at a time: on a CPU, padding a batch costs more than the batch saves."""
        import numpy

        tokens = self.tokens(prompt + text)
        inputs = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
            "position_ids": range(len(tokens.ids)),
        }
        if unknown := [name for name in self._inputs if name not in inputs]:
            raise ValueError(f"it asks for the input {unknown[0]}, which a text does not give")
        feed = {name: numpy.array([inputs[name]], numpy.int64) for name in self._inputs}
        [[pooled]] = self._session.run([self._output], feed)
        if pooled.ndim > 1:
            skipped = min(self._unpooled_tokens(prompt), len(pooled) - 1)
            states = pooled[skipped:].astype(numpy.float32, copy=False)
            positions = numpy.arange(skipped, len(pooled), dtype=numpy.float32) + 1
            pooled = numpy.concatenate(
                [POOLINGS[name](states, positions) for name in self._recipe.poolings]
            )
        pooled = pooled[: self._recipe.dimensions]
        vector: Vector = (pooled / numpy.linalg.norm(pooled)).astype(numpy.float32)
        return vector

    def _unpooled_tokens(self, prompt: str) -> int:
        """The prompt's tokens and those before it, if the model leaves them out of its pooling."""
        if self._recipe.pools_prompt or not prompt:
            return 0
        marked, bare = (self.tokens(prompt, flag).ids for flag in (True, False))
        return len(marked) - int(marked[-1:] != bare[-1:])

    def tokens(self, text: str, with_special_tokens: bool = True) -> Any:
        text = text.lower() if self._recipe.lowers_case else text
        return self._tokenizer.encode(text, add_special_tokens=with_special_tokens)


def _choose_output(outputs: Sequence[Any], recipe: Recipe) -> str:
    """The file's own sentence vector if it has one, or else its first output."""
    by_name = {output.name: output for output in outputs}
    chosen = outputs[0]
    if not recipe.takes_sentence_output:
        return str(chosen.name)
    chosen = by_name.get(_SENTENCE_OUTPUT, chosen)
    is_pooled = chosen.name == _SENTENCE_OUTPUT or len(chosen.shape) == 2
    if chosen.name == "logits":
        raise ValueError("it gives scores, not the vectors of a sentence-embedding model")
    if recipe.other_modules and not is_pooled:
        raise ValueError(
            f"its {recipe.other_modules[0]} module is not in the ONNX file; "
            f"export the whole model, with the output {_SENTENCE_OUTPUT}"
        )
    if is_pooled and not recipe.pools_prompt and (recipe.query_prompt or recipe.document_prompt):
        raise ValueError("it leaves its prompt out of the pooling, which the ONNX file cannot do")
    return str(chosen.name)
