package dev.thunkgraph.sharing.backend;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import dev.thunkgraph.sharing.FakeServer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slf4j.LoggerFactory;

/** Addresses, and where credentials come from and go. */
class CacheAddressTest {
  @TempDir Path home;
  private FakeServer server;
  private final Map<String, String> environment = new HashMap<>();
  private final ListAppender<ILoggingEvent> log = new ListAppender<>();

  @BeforeEach
  void start() throws IOException {
    server = new FakeServer();
    environment.putAll(Map.of("HOME", home.toString(), "AWS_ENDPOINT_URL", server.url()));
    Logger root = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
    root.detachAndStopAllAppenders();
    root.setLevel(Level.TRACE);
    root.addAppender(log);
    log.start();
  }

  @AfterEach
  void noLogHasASecret() {
    server.close();
    assertThat(log.list).noneMatch(event -> event.getFormattedMessage().contains("secret"));
  }

  /** Uploads a file, and gives the request. */
  private FakeServer.Seen put(String address) throws IOException {
    server.seen.clear();
    Backend backend = new CacheAddress(URI.create(address), environment).connect();
    backend.put("cas/1", 3, () -> new ByteArrayInputStream(new byte[3]));
    backend.disconnect();
    return server.seen.remove();
  }

  private String authorization(String address) throws IOException {
    return put(address).headers().getFirst("Authorization");
  }

  private void writeProfiles(String name, String text) throws IOException {
    Files.writeString(Files.createDirectories(home.resolve(".aws")).resolve(name), text);
  }

  @ParameterizedTest
  @CsvSource({
    "ftp://ann:secret@host/, must begin with",
    "host:8080/cache, must begin with",
    "/mnt/cache, must begin with",
    "file://mnt/cache, three slashes",
    "s3:///prefix, names no bucket",
    "s3://bucket/a+b, 'only letters, digits'",
    "s3://ann:secret@bucket, a password only for HTTP",
    "https://ann:1/secret@host/, in a password",
    "https://ann:secret#1@host/, in a password",
    "https://host/?token=secret, 'only the options read-only, timeout'",
    "https://host/?readonly, only the options",
    "https://host/?read-only=secret, read-only with no value",
    "https://host/?timeout=0, a timeout in seconds",
    "s3://bucket?endpoint=secret, an endpoint that begins"
  })
  void aBadAddressIsRefusedAndNotQuoted(String address, String advice) {
    assertThatThrownBy(() -> new CacheAddress(URI.create(address), environment))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(advice)
        .hasMessageNotContaining("secret");
  }

  @Test
  void httpTakesAPasswordOrAToken() throws IOException {
    assertThat(authorization(server.url())).isNull();
    environment.put("THUNK_CACHE_TOKEN", "secret\n");
    assertThat(authorization(server.url())).isEqualTo("Bearer secret");
    assertThat(authorization(server.url().replace("//", "//ann:a+%2F@")))
        .isEqualTo("Basic YW5uOmErLw==");
    environment.put("THUNK_CACHE_TOKEN", "secret\nsecret");
    assertThatThrownBy(() -> put(server.url())).hasNoCause().hasMessageNotContaining("secret");
  }

  @Test
  void s3TakesTheEnvironmentBeforeAProfile() throws IOException {
    writeProfiles("config", "[profile team]\nregion = eu-west-1\n");
    writeProfiles(
        "credentials",
        """
        [default]
        aws_access_key_id = usual
        aws_secret_access_key = secret
        [team]
        aws_access_key_id = shared
        aws_secret_access_key = secret
        """);
    assertThat(put("s3://bucket/a/b/").path()).isEqualTo("/bucket/a/b/cas/1");
    assertThat(authorization("s3://bucket")).contains("Credential=usual/", "/us-east-1/s3/");
    environment.put("AWS_PROFILE", "team");
    assertThat(authorization("s3://bucket")).contains("Credential=shared/", "/eu-west-1/s3/");
    environment.put("AWS_ACCESS_KEY_ID", "given");
    assertThatThrownBy(() -> put("s3://bucket"))
        .hasMessageContaining("AWS_SECRET_ACCESS_KEY is not");
    environment.putAll(Map.of("AWS_SECRET_ACCESS_KEY", "secret", "AWS_SESSION_TOKEN", "secret"));
    assertThat(authorization("s3://bucket?region=mars")).contains("Credential=given/", "/mars/s3/");
    assertThat(put("s3://bucket").headers().getFirst("X-Amz-Security-Token")).isEqualTo("secret");
    assertThat(authorization("s3://bucket?profile=default")).contains("Credential=usual/");
    assertThatThrownBy(() -> put("s3://bucket?profile=none"))
        .hasMessage("there is no AWS profile 'none'");
  }

  @Test
  void aProfileFileThatIsMalformedIsNamedAndNotQuoted() throws IOException {
    writeProfiles("credentials", "aws_secret_access_key secret\n");
    assertThatThrownBy(() -> put("s3://bucket"))
        .hasMessage(home + "/.aws/credentials cannot be read as a file of AWS profiles");
  }

  @Test
  void withNoCredentialsNoMetadataServiceIsAsked() throws IOException {
    try (FakeServer metadata = new FakeServer()) {
      environment.put("AWS_EC2_METADATA_SERVICE_ENDPOINT", metadata.url());
      environment.put("AWS_CONTAINER_CREDENTIALS_FULL_URI", metadata.url());
      writeProfiles("config", "[default]\nec2_metadata_service_endpoint = " + metadata.url());
      assertThat(authorization("s3://bucket")).isNull();
      assertThat(metadata.seen).isEmpty();
    }
  }

  private static byte[] roleKeys(String id, Instant expiry) {
    return """
        {"Code": "Success", "AccessKeyId": "%s", "SecretAccessKey": "secret",
         "Token": "a secret token", "Expiration": "%s"}"""
        .formatted(id, expiry.truncatedTo(ChronoUnit.SECONDS))
        .getBytes(UTF_8);
  }

  @Test
  void withTheOptionTheMachinesServiceGivesKeysAndRenewsThem() throws IOException {
    String roles = "/latest/meta-data/iam/security-credentials/";
    try (FakeServer metadata = new FakeServer()) {
      environment.put("AWS_EC2_METADATA_SERVICE_ENDPOINT", metadata.url());
      metadata.files.put(roles, "builder".getBytes(UTF_8));
      Backend backend = new CacheAddress(URI.create("s3://bucket?metadata"), environment).connect();
      metadata.files.put(roles + "builder", roleKeys("expired", Instant.EPOCH));
      backend.has("a");
      metadata.files.put(roles + "builder", roleKeys("fresh", Instant.now().plusSeconds(86_400)));
      backend.has("b");
      metadata.seen.clear();
      backend.has("c");
      backend.disconnect();
      assertThat(server.seen)
          .extracting(request -> request.headers().getFirst("Authorization").split("[=/]", -1)[1])
          .containsExactly("expired", "fresh", "fresh");

      environment.putAll(Map.of("AWS_ACCESS_KEY_ID", "given", "AWS_SECRET_ACCESS_KEY", "secret"));
      assertThat(authorization("s3://bucket?metadata")).contains("Credential=given/");
      assertThat(metadata.seen).isEmpty();
    }
  }

  @Test
  void theMachinesServiceCanBeDisabledButNotAContainers() throws IOException {
    try (FakeServer metadata = new FakeServer()) {
      environment.put("AWS_EC2_METADATA_SERVICE_ENDPOINT", metadata.url());
      environment.put("AWS_EC2_METADATA_DISABLED", "True");
      assertThat(authorization("s3://bucket?metadata")).isNull();
      assertThat(metadata.seen).isEmpty();

      environment.put("AWS_CONTAINER_CREDENTIALS_FULL_URI", metadata.url() + "/keys");
      metadata.files.put("/keys", roleKeys("task", Instant.now().plusSeconds(86_400)));
      assertThat(authorization("s3://bucket?metadata")).contains("Credential=task/");
    }
  }

  @Test
  void aContainersServiceComesFirstAndItsAnswerIsNeverQuoted() throws IOException {
    try (FakeServer metadata = new FakeServer()) {
      environment.put("AWS_EC2_METADATA_SERVICE_ENDPOINT", metadata.url());
      environment.put("AWS_CONTAINER_CREDENTIALS_FULL_URI", metadata.url() + "/keys");
      environment.put("AWS_CONTAINER_AUTHORIZATION_TOKEN", "secret");
      metadata.files.put("/keys", roleKeys("task", Instant.now().plusSeconds(86_400)));
      assertThat(authorization("s3://bucket?metadata"))
          .contains("Credential=task/", "x-amz-security-token");
      assertThat(metadata.seen.remove().headers().getFirst("Authorization")).isEqualTo("secret");

      for (String answer : List.of("secret", "{}", "{\"Expiration\": \"secret\"}")) {
        metadata.files.put("/keys", answer.getBytes(UTF_8));
        assertThatThrownBy(() -> put("s3://bucket?metadata"))
            .hasNoCause()
            .hasMessageStartingWith("the metadata service has given no keys")
            .hasMessageNotContaining("secret");
      }
    }
  }

  @Test
  void aBucketWithNoEndpointIsAmazons() throws IOException {
    Map<String, String> variables = Map.of("HOME", home.toString(), "AWS_REGION", "eu-west-1");
    assertThat(new S3Bucket("team", Map.of(), variables).url)
        .isEqualTo("https://team.s3.eu-west-1.amazonaws.com");
    assertThat(new S3Bucket("a.team", Map.of(), variables).url)
        .isEqualTo("https://s3.eu-west-1.amazonaws.com/a.team");
  }
}
