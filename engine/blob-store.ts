/** Whole small objects by key, inside one tenant's space. Everything that the engine stores goes through this. */
export interface BlobStore {
  /** Undefined when there is no such key. */
  get(key: string, range?: { offset: number; length: number }): Promise<Uint8Array | undefined>;
  put(key: string, bytes: Uint8Array): Promise<void>;
  delete(keys: string[]): Promise<void>;
}
