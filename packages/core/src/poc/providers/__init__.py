"""Calls to language models, named `provider/model`."""

from poc.providers.cache import cache_scope
from poc.providers.chat import chat
from poc.providers.errors import ProviderError
from poc.providers.models import ModelBinding, check_model, suggested_concurrency
from poc.providers.protocol import (
    ChatRequest,
    Completion,
    Endpoint,
    Provider,
    ProviderSpec,
    Reply,
    Tool,
    ToolCall,
)
from poc.providers.session import ModelSession, default_model
from poc.providers.usage import recording

__all__ = [
    "ChatRequest",
    "Completion",
    "Endpoint",
    "ModelBinding",
    "ModelSession",
    "Provider",
    "ProviderError",
    "ProviderSpec",
    "Reply",
    "Tool",
    "ToolCall",
    "cache_scope",
    "chat",
    "check_model",
    "default_model",
    "recording",
    "suggested_concurrency",
]
