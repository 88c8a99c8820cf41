message: Check the quota before an upload
bugs:
  - file: upload.py
    lines: 10
    description: >-
      has_room is async and is called with no await; the coroutine is always truthy, so the quota check never
      refuses an upload.
before:
  upload.py: |
    class QuotaExceeded(Exception):
        pass


    async def has_room(store, user, size):
        return await store.used(user) + size <= user.quota


    async def upload(store, user, data):
        await store.put(user, data)
after:
  upload.py: |
    class QuotaExceeded(Exception):
        pass


    async def has_room(store, user, size):
        return await store.used(user) + size <= user.quota


    async def upload(store, user, data):
        if not has_room(store, user, len(data)):
            raise QuotaExceeded(user.name)
        await store.put(user, data)
