package dev.thunkgraph.sharing.backend;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.TreeMap;
import okhttp3.HttpUrl;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.identity.spi.AwsCredentialsIdentity;
import software.amazon.awssdk.identity.spi.AwsSessionCredentialsIdentity;

class S3SignerTest {
  private static final Instant NOW = Instant.parse("2026-12-31T23:59:58Z");

  @ParameterizedTest
  @CsvSource({
    "GET, https://team.s3.eu-west-1.amazonaws.com/ac/00ff,",
    "PUT, https://team.s3.eu-west-1.amazonaws.com/a_b/c-d.e/cas/00ff, a/token+=",
    "HEAD, https://storage.example:9000/team/cas/00ff, token",
    "GET, https://storage.example:443/team/cas/00ff,",
    "GET, https://[::1]:9000/team/cas/00ff,"
  })
  void itSignsAsTheSdkDoes(SdkHttpMethod method, String url, String token) {
    Map<String, String> expected = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    AwsV4HttpSigner.create()
        .sign(
            signing ->
                signing
                    .identity(
                        token == null
                            ? AwsCredentialsIdentity.create("id", "a/key")
                            : AwsSessionCredentialsIdentity.create("id", "a/key", token))
                    .request(SdkHttpRequest.builder().method(method).uri(URI.create(url)).build())
                    .putProperty(AwsV4HttpSigner.SIGNING_CLOCK, Clock.fixed(NOW, ZoneOffset.UTC))
                    .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "s3")
                    .putProperty(AwsV4HttpSigner.REGION_NAME, "eu-west-1")
                    .putProperty(AwsV4HttpSigner.PAYLOAD_SIGNING_ENABLED, false))
        .request()
        .forEachHeader((name, values) -> expected.put(name, values.get(0)));

    S3Signer signer = new S3Signer("eu-west-1", "id", "a/key", token);

    assertThat(signer.headers(method.name(), HttpUrl.get(url), NOW)).isEqualTo(expected);
  }
}
