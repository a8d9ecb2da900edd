"""The embedding and reranking models. Importing this package loads none of their libraries."""

from carryover.search.models.interfaces import Embedder, Reranker
from carryover.search.models.manager import Models

__all__ = ["Embedder", "Models", "Reranker"]
