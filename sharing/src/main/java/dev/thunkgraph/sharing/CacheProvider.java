package dev.thunkgraph.sharing;

import dev.thunkgraph.sharing.backend.CacheAddress;
import dev.thunkgraph.store.cache.SharedCache;
import java.net.URI;

/** The service by which an engine finds this module. */
public final class CacheProvider implements SharedCache.Provider {
  @Override
  public SharedCache.Location locate(URI uri) {
    CacheAddress address = new CacheAddress(uri, System.getenv());
    return (store, onWarning) -> new CacheClient(address, store, onWarning);
  }
}
