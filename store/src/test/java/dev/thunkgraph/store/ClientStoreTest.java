package dev.thunkgraph.store;

import org.junit.jupiter.api.AfterEach;

/** A client must behave as an owner does. At each restart it gets a new owner too. */
class ClientStoreTest extends StoreContract {
  private Store owner;

  @Override
  Store open() {
    owner = Store.open(temp.resolve("store"));
    return Store.open(temp.resolve("store"));
  }

  @Override
  void restart() {
    owner.close();
    store.close();
    store = open();
  }

  /** Each is a request to the owner. */
  @Override
  int share(int reads) {
    return reads / 50;
  }

  @AfterEach
  @Override
  void closeStore() {
    store.close();
    owner.close();
  }
}
