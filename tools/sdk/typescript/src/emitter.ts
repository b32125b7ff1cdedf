type Listener<Values> = Values extends unknown[] ? (...values: Values) => void : never;

export class Emitter<Events> {
  private readonly listeners = new Map<keyof Events, Set<unknown>>();

  /** Returns a function that stops the listening. */
  on<Name extends keyof Events>(name: Name, listener: Listener<Events[Name]>): () => void {
    const listeners = this.listeners.get(name) ?? new Set();
    this.listeners.set(name, listeners.add(listener));
    return () => listeners.delete(listener);
  }

  protected emit(name: keyof Events, ...values: unknown[]): void {
    for (const listener of this.listeners.get(name) ?? []) {
      this.guard(() => (listener as (...values: unknown[]) => void)(...values));
    }
  }

  /** A listener's error is thrown later, by itself, so that it cannot leave a frame half done. */
  protected guard(call: () => void): void {
    try {
      call();
    } catch (error) {
      queueMicrotask(() => {
        throw error;
      });
    }
  }
}
