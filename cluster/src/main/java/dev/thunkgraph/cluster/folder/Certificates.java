package dev.thunkgraph.cluster.folder;

import dev.thunkgraph.cluster.ClusterException;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.spec.ECGenParameterSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.UUID;
import javax.security.auth.x500.X500Principal;

/**
 * Issues the TLS credentials of a new cluster, as PEM: a certificate authority, and one key and
 * certificate that all members share. The authority's own key is never kept.
 */
record Certificates(String authority, String member, String key) {
  private static final Duration LIFE = Duration.ofDays(3650);

  /** Another machine's clock may be behind this one's. */
  private static final Duration CLOCK_SKEW = Duration.ofDays(2);

  // Object identifiers, as DER has them.
  private static final byte[] ECDSA_WITH_SHA256 = Der.identifier("2a8648ce3d040302");
  private static final byte[] BASIC_CONSTRAINTS = Der.identifier("551d13");
  private static final byte[] KEY_USAGE = Der.identifier("551d0f");

  private static final int SIGNS_DATA = 0x80;
  private static final int SIGNS_CERTIFICATES = 0x04;

  static Certificates issue() {
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
      generator.initialize(new ECGenParameterSpec("secp256r1"));
      KeyPair authority = generator.generateKeyPair();
      KeyPair member = generator.generateKeyPair();
      String issuer = "Thunkgraph cluster " + UUID.randomUUID();
      return new Certificates(
          sign(issuer, authority, issuer, authority),
          sign(issuer, authority, "Thunkgraph member", member),
          pem("PRIVATE KEY", member.getPrivate().getEncoded()));
    } catch (GeneralSecurityException e) {
      throw new ClusterException("this JDK cannot make elliptic-curve certificates: " + e, e);
    }
  }

  /** A certificate of version 3, laid out as in RFC 5280, section 4.1. */
  private static String sign(String issuer, KeyPair signer, String subject, KeyPair holder)
      throws GeneralSecurityException {
    boolean isAuthority = subject.equals(issuer);
    Instant now = Instant.now();
    byte[] algorithm = Der.sequence(ECDSA_WITH_SHA256);
    byte[] extensions =
        Der.sequence(
            critical(BASIC_CONSTRAINTS, isAuthority ? Der.sequence(Der.TRUE) : Der.sequence()),
            critical(KEY_USAGE, Der.flags(isAuthority ? SIGNS_CERTIFICATES : SIGNS_DATA)));
    byte[] signed =
        Der.sequence(
            Der.explicit(0, Der.smallInteger(2)),
            Der.smallInteger(isAuthority ? 1 : 2),
            algorithm,
            new X500Principal("CN=" + issuer).getEncoded(),
            Der.sequence(Der.time(now.minus(CLOCK_SKEW)), Der.time(now.plus(LIFE))),
            new X500Principal("CN=" + subject).getEncoded(),
            holder.getPublic().getEncoded(),
            Der.explicit(3, extensions));
    Signature signature = Signature.getInstance("SHA256withECDSA");
    signature.initSign(signer.getPrivate());
    signature.update(signed);
    return pem("CERTIFICATE", Der.sequence(signed, algorithm, Der.bits(signature.sign())));
  }

  private static byte[] critical(byte[] extension, byte[] value) {
    return Der.sequence(extension, Der.TRUE, Der.octets(value));
  }

  private static String pem(String type, byte[] bytes) {
    String lines = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(bytes);
    return "-----BEGIN " + type + "-----\n" + lines + "\n-----END " + type + "-----\n";
  }
}
