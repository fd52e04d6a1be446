package dev.thunkgraph.sharing.backend;

import io.minio.credentials.Credentials;
import io.minio.credentials.IamAwsProvider;
import io.minio.credentials.Provider;
import java.io.IOException;
import java.net.Proxy;
import java.security.ProviderException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a role, from the metadata service of a container or else of the machine. They are
 * asked for with the first request, and again when they expire.
 */
final class MetadataKeys extends IamAwsProvider {
  private static final String CONTAINER = "AWS_CONTAINER_";
  private static final List<String> CONTAINER_ADDRESSES =
      List.of(CONTAINER + "CREDENTIALS_RELATIVE_URI", CONTAINER + "CREDENTIALS_FULL_URI");

  private final Map<String, String> environment;

  private MetadataKeys(Map<String, String> environment, @Nullable String endpoint) {
    super(
        endpoint, new OkHttpClient.Builder().proxy(Proxy.NO_PROXY).followRedirects(false).build());
    this.environment = environment;
  }

  /**
   * Null if there is no service that may be asked.
   *
   * @param endpoint that of the machine's service, if it is not the usual one
   */
  static @Nullable Provider of(Map<String, String> environment, Optional<String> endpoint)
      throws IOException {
    if (CONTAINER_ADDRESSES.stream().anyMatch(environment::containsKey)) {
      return new MetadataKeys(environment, null);
    }
    if (Boolean.parseBoolean(environment.get("AWS_EC2_METADATA_DISABLED"))) {
      return null;
    }
    if (endpoint.isPresent() && HttpUrl.parse(endpoint.get()) == null) {
      throw new Backend.DeniedException("the endpoint of its metadata service is no URL");
    }
    return new MetadataKeys(environment, endpoint.orElse(null));
  }

  @Override
  protected @Nullable String getProperty(String name) {
    return name.startsWith(CONTAINER) ? environment.get(name) : null;
  }

  /** Other messages than the library's own, and their causes, may quote the answer or a token. */
  @Override
  public synchronized Credentials fetch() {
    try {
      return super.fetch();
    } catch (RuntimeException e) {
      String cause = e instanceof ProviderException ? e.getMessage() : "its answer is not valid";
      throw new ProviderException("the metadata service has given no keys: " + cause);
    }
  }
}
