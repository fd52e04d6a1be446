/** The client of a shared cache, which an engine finds as a service. */
module dev.thunkgraph.sharing {
  requires dev.thunkgraph.store;
  requires com.google.common;
  requires okhttp3;
  requires okio;
  requires software.amazon.awssdk.profiles;
  requires software.amazon.awssdk.utils;
  requires static org.jspecify;

  provides dev.thunkgraph.store.cache.SharedCache.Provider with
      dev.thunkgraph.sharing.CacheProvider;
}
