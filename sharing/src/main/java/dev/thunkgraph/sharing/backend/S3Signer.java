package dev.thunkgraph.sharing.backend;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import okhttp3.HttpUrl;
import org.jspecify.annotations.Nullable;

/**
 * AWS Signature Version 4, for a request with no query and no character to escape in its path. The
 * SDK's signer is not used, because it writes the session token to the application's debug log. The
 * body is not signed: readers check it by its hash.
 */
final class S3Signer {
  private static final String ALGORITHM = "AWS4-HMAC-SHA256";
  private static final String PAYLOAD = "UNSIGNED-PAYLOAD";
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

  private final String region;
  private final String id;
  private final String secret;
  private final @Nullable String token;

  S3Signer(String region, String id, String secret, @Nullable String token) {
    this.region = region;
    this.id = id;
    this.secret = secret;
    this.token = token;
  }

  Map<String, String> headers(String method, HttpUrl url, Instant now) {
    String time = TIME.format(now);
    Map<String, String> headers = new TreeMap<>();
    headers.put("host", url.uri().getRawAuthority());
    headers.put("x-amz-content-sha256", PAYLOAD);
    headers.put("x-amz-date", time);
    if (token != null) {
      headers.put("x-amz-security-token", token);
    }
    String names = String.join(";", headers.keySet());
    String lines =
        headers.entrySet().stream()
            .map(header -> header.getKey() + ":" + header.getValue() + "\n")
            .collect(joining());
    String request = String.join("\n", method, url.encodedPath(), "", lines, names, PAYLOAD);

    List<String> parts = List.of(time.substring(0, 8), region, "s3", "aws4_request");
    String scope = String.join("/", parts);
    byte[] key = ("AWS4" + secret).getBytes(UTF_8);
    for (String part : parts) {
      key = hmac(key, part).asBytes();
    }
    String digest = Hashing.sha256().hashString(request, UTF_8).toString();
    HashCode signature = hmac(key, String.join("\n", ALGORITHM, time, scope, digest));
    headers.put(
        "authorization",
        "%s Credential=%s/%s, SignedHeaders=%s, Signature=%s"
            .formatted(ALGORITHM, id, scope, names, signature));
    return headers;
  }

  private static HashCode hmac(byte[] key, String text) {
    return Hashing.hmacSha256(key).hashString(text, UTF_8);
  }
}
