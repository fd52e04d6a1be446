package dev.thunkgraph.cluster.folder;

import dev.thunkgraph.cluster.ClusterException;
import java.io.IOException;
import java.io.StringWriter;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.spec.ECGenParameterSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.UUID;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemWriter;

/**
 * Issues the TLS credentials of a new cluster, as PEM: a certificate authority, and one key and
 * certificate that all members share. The authority's own key is never kept.
 */
record Certificates(String authority, String member, String key) {
  private static final Duration LIFE = Duration.ofDays(3650);

  /** Another machine's clock may be behind this one's. */
  private static final Duration CLOCK_SKEW = Duration.ofDays(2);

  static Certificates issue() throws IOException {
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
      generator.initialize(new ECGenParameterSpec("secp256r1"));
      KeyPair authority = generator.generateKeyPair();
      KeyPair member = generator.generateKeyPair();
      X500Name issuer = new X500Name("CN=Thunkgraph cluster " + UUID.randomUUID());
      return new Certificates(
          sign(issuer, authority, issuer, authority),
          sign(issuer, authority, new X500Name("CN=Thunkgraph member"), member),
          pem("PRIVATE KEY", member.getPrivate().getEncoded()));
    } catch (GeneralSecurityException | OperatorCreationException e) {
      throw new ClusterException("this JDK cannot make elliptic-curve certificates: " + e, e);
    }
  }

  private static String sign(X500Name issuer, KeyPair signer, X500Name subject, KeyPair holder)
      throws IOException, OperatorCreationException {
    boolean isAuthority = subject.equals(issuer);
    Instant now = Instant.now();
    return pem(
        "CERTIFICATE",
        new JcaX509v3CertificateBuilder(
                issuer,
                isAuthority ? BigInteger.ONE : BigInteger.TWO,
                Date.from(now.minus(CLOCK_SKEW)),
                Date.from(now.plus(LIFE)),
                subject,
                holder.getPublic())
            .addExtension(Extension.basicConstraints, true, new BasicConstraints(isAuthority))
            .addExtension(
                Extension.keyUsage,
                true,
                new KeyUsage(isAuthority ? KeyUsage.keyCertSign : KeyUsage.digitalSignature))
            .build(new JcaContentSignerBuilder("SHA256withECDSA").build(signer.getPrivate()))
            .getEncoded());
  }

  private static String pem(String type, byte[] bytes) throws IOException {
    StringWriter text = new StringWriter();
    try (PemWriter out = new PemWriter(text)) {
      out.writeObject(new PemObject(type, bytes));
    }
    return text.toString();
  }
}
