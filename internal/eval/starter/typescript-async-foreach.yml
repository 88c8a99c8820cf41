message: Save the drafts together
bugs:
  - file: drafts.ts
    lines: 7
    description: >-
      forEach does not await its async callback, so the store is closed before the saves finish, and their
      rejections are unhandled.
before:
  drafts.ts: |
    export interface Store {
      save(draft: string): Promise<void>;
      close(): Promise<void>;
    }

    export async function flush(store: Store, drafts: string[]): Promise<void> {
      for (const draft of drafts) {
        await store.save(draft);
      }
      await store.close();
    }
after:
  drafts.ts: |
    export interface Store {
      save(draft: string): Promise<void>;
      close(): Promise<void>;
    }

    export async function flush(store: Store, drafts: string[]): Promise<void> {
      drafts.forEach(async (draft) => {
        await store.save(draft);
      });
      await store.close();
    }
