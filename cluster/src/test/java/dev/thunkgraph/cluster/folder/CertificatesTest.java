package dev.thunkgraph.cluster.folder;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.security.SignatureException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import org.junit.jupiter.api.Test;

class CertificatesTest {
  private static X509Certificate parse(String pem) throws CertificateException {
    return (X509Certificate)
        CertificateFactory.getInstance("X.509")
            .generateCertificate(new ByteArrayInputStream(pem.getBytes(US_ASCII)));
  }

  @Test
  void onlyTheAuthorityMayIssueAndOnlyItsOwnMemberIsSignedByIt() throws Exception {
    Certificates issued = Certificates.issue();
    X509Certificate authority = parse(issued.authority());
    X509Certificate member = parse(issued.member());

    member.checkValidity();
    member.verify(authority.getPublicKey());
    assertThat(authority.getBasicConstraints()).isNotNegative();
    assertThat(authority.getKeyUsage()).startsWith(false, false, false, false, false, true, false);
    assertThat(member.getBasicConstraints()).isNegative();
    assertThat(member.getKeyUsage()).startsWith(true, false, false, false, false, false, false);
    assertThatThrownBy(() -> parse(Certificates.issue().member()).verify(authority.getPublicKey()))
        .isInstanceOf(SignatureException.class);
  }
}
