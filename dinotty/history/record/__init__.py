"""history.db: the lasting record of commands, and of their output if the person wants that.

`record.Record` is what the event loop uses. The other modules block, and run in worker threads.
"""
