"""The Python client. The CLI passes through here too, so the typed classes load only on use."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dinotty.client.typed import AsyncClient, AsyncPane, Client, Pane
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(name)
        import dinotty.client.typed as typed

        return getattr(typed, name)


__all__ = ["AsyncClient", "AsyncPane", "Client", "Pane"]
