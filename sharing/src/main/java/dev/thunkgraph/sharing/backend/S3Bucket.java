package dev.thunkgraph.sharing.backend;

import dev.thunkgraph.sharing.backend.Backend.DeniedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import okhttp3.HttpUrl;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.profiles.Profile;
import software.amazon.awssdk.profiles.ProfileFile;

/**
 * Where a bucket is, and the signatures of requests to it. All comes from the given variables and
 * the profile files that they name. The SDK's chain of credential providers is not among the
 * dependencies, so nothing here can ask a metadata service.
 */
final class S3Bucket implements HttpBackend.Authorizer {
  /** The address of the bucket's top. */
  final String url;

  private final Map<String, String> environment;
  private final Map<String, String> profile;
  private final String region;
  private final @Nullable S3Signer signer;

  /** {@code options} are those of the cache's address. No variable's value is empty. */
  S3Bucket(String name, Map<String, String> options, Map<String, String> environment)
      throws IOException {
    this.environment = environment;
    this.profile = readProfile(options.get("profile"));
    this.region =
        Optional.ofNullable(options.get("region"))
            .or(() -> setting("region", "AWS_REGION", "AWS_DEFAULT_REGION"))
            .orElse("us-east-1");
    if (!region.matches("[\\w-]+")) {
      throw new DeniedException("its region is not valid");
    }
    String amazon = "s3." + region + ".amazonaws.com" + (region.startsWith("cn-") ? ".cn" : "");
    this.url =
        Optional.ofNullable(options.get("endpoint"))
            .or(() -> setting("endpoint_url", "AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"))
            .map(endpoint -> endpoint.replaceFirst("/+$", "") + "/" + name)
            // Amazon's certificates cover no name with a dot.
            .orElse("https://" + (name.contains(".") ? amazon + "/" + name : name + "." + amazon));
    this.signer =
        environment.containsKey("AWS_ACCESS_KEY_ID") && !options.containsKey("profile")
            ? signerFrom(
                environment, "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")
            : signerFrom(
                profile, "aws_access_key_id", "aws_secret_access_key", "aws_session_token");
  }

  private Optional<String> setting(String inProfile, String variable, String otherVariable) {
    return Optional.ofNullable(environment.get(variable))
        .or(() -> Optional.ofNullable(environment.get(otherVariable)))
        .or(() -> Optional.ofNullable(profile.get(inProfile)));
  }

  private Map<String, String> readProfile(@Nullable String given) throws IOException {
    String chosen = given != null ? given : environment.get("AWS_PROFILE");
    ProfileFile.Aggregator files = ProfileFile.aggregator();
    add(files, "AWS_SHARED_CREDENTIALS_FILE", "credentials", ProfileFile.Type.CREDENTIALS);
    add(files, "AWS_CONFIG_FILE", "config", ProfileFile.Type.CONFIGURATION);
    Optional<Profile> found = files.build().profile(chosen != null ? chosen : "default");
    if (found.isEmpty() && chosen != null) {
      throw new DeniedException("there is no AWS profile '" + chosen + "'");
    }
    return found.map(Profile::properties).orElse(Map.of());
  }

  private void add(
      ProfileFile.Aggregator files, String variable, String name, ProfileFile.Type type)
      throws IOException {
    String home = environment.getOrDefault("HOME", System.getProperty("user.home"));
    Path file = Path.of(environment.getOrDefault(variable, home + "/.aws/" + name));
    try {
      if (Files.isRegularFile(file)) {
        files.addFile(ProfileFile.builder().content(file).type(type).build());
      }
    } catch (RuntimeException mayQuoteIt) {
      throw new DeniedException(file + " cannot be read as a file of AWS profiles");
    }
  }

  /** Null for requests that are not signed, as a public bucket takes them. */
  private @Nullable S3Signer signerFrom(
      Map<String, String> source, String idName, String secretName, String tokenName)
      throws IOException {
    String id = source.get(idName);
    String secret = source.get(secretName);
    if (id == null) {
      return null;
    }
    if (secret == null) {
      throw new DeniedException(idName + " is set, and " + secretName + " is not");
    }
    return new S3Signer(region, id, secret, source.get(tokenName));
  }

  @Override
  public Map<String, String> headers(String method, HttpUrl target) {
    return signer == null ? Map.of() : signer.headers(method, target, Instant.now());
  }
}
