"""What a vocabulary weighs in a model."""

from dataclasses import dataclass

BYTES_EACH = {"32": 4.0, "16": 2.0, "8": 1.0, "4": 0.5}
"""By bits to a parameter."""


@dataclass(frozen=True)
class Shape:
    title: str
    vocabulary: int
    width: int
    is_tied: bool
    rest: int
    """The parameters outside the token embeddings and the output layer."""

    @property
    def matrix(self) -> int:
        return self.vocabulary * self.width

    @property
    def parameters(self) -> int:
        return self.matrix * (1 if self.is_tied else 2)

    @property
    def share(self) -> float:
        return self.parameters / (self.parameters + self.rest)


def _gated_body(layers: int, width: int, feed_forward: int, key_width: int) -> int:
    """Llama's layers: attention, three feed-forward matrices and two norms, then a last norm."""
    return layers * (2 * width * (width + key_width) + 3 * width * feed_forward + 2 * width) + width


# From each model's published configuration.
KNOWN_SHAPES = (
    Shape("GPT-2 small", 50_257, 768, True, 12 * (12 * 768 + 13) * 768 + (1_024 + 2) * 768),
    Shape("SmolLM2 135M", 49_152, 576, True, _gated_body(30, 576, 1_536, 192)),
    Shape("Llama 2 7B", 32_000, 4_096, False, _gated_body(32, 4_096, 11_008, 4_096)),
    Shape("Llama 3 8B", 128_256, 4_096, False, _gated_body(32, 4_096, 14_336, 1_024)),
    Shape("Llama 3 70B", 128_256, 8_192, False, _gated_body(80, 8_192, 28_672, 1_024)),
)
