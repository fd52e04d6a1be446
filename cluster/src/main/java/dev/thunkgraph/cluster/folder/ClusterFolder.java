package dev.thunkgraph.cluster.folder;

import dev.thunkgraph.cluster.ClusterException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/**
 * The folder that makes a process a member of a cluster: its settings, the certificate of its
 * authority, and a key with a certificate from that authority. Whoever can read it can run code on
 * every worker.
 */
public final class ClusterFolder {
  private static final String SETTINGS = "cluster.properties";
  private static final String AUTHORITY = "ca.pem";
  private static final String CERTIFICATE = "member.pem";
  private static final String KEY = "member.key";

  public final Path path;
  public final ClusterSettings settings;
  public final SSLContext tls;

  private ClusterFolder(Path path, ClusterSettings settings, SSLContext tls) {
    this.path = path;
    this.settings = settings;
    this.tls = tls;
  }

  /**
   * Makes a new cluster in a folder that is absent or empty, and that only its owner can read.
   *
   * @throws ClusterException if anything is there already
   */
  public static void create(Path folder, ClusterSettings settings) throws IOException {
    Files.createDirectories(folder);
    try (Stream<Path> present = Files.list(folder)) {
      if (present.findAny().isPresent()) {
        throw new ClusterException(
            folder + " is not empty: give a new folder, or remove it if its cluster is done with");
      }
    }
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));
    Certificates made = Certificates.issue();
    Files.createFile(
        folder.resolve(KEY),
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    Files.writeString(folder.resolve(KEY), made.key());
    Files.writeString(folder.resolve(AUTHORITY), made.authority());
    Files.writeString(folder.resolve(CERTIFICATE), made.member());
    Files.writeString(folder.resolve(".gitignore"), "*\n");
    Files.writeString(folder.resolve(SETTINGS), settings.toText());
  }

  public static boolean isOne(Path folder) {
    return Files.exists(folder.resolve(KEY));
  }

  public static ClusterFolder read(Path folder) {
    if (!Files.exists(folder.resolve(SETTINGS))) {
      throw new ClusterException(
          folder
              + " has no "
              + SETTINGS
              + ": make a cluster with 'thunk cluster init', or copy its folder here");
    }
    ClusterSettings settings =
        load(folder.resolve(SETTINGS), file -> ClusterSettings.parse(Files.readString(file)));
    X509Certificate authority = load(folder.resolve(AUTHORITY), ClusterFolder::certificate);
    X509Certificate member =
        load(folder.resolve(CERTIFICATE), file -> issuedBy(authority, certificate(file)));
    return new ClusterFolder(
        folder,
        settings,
        load(folder.resolve(KEY), file -> tls(authority, member, keyOf(member, key(file)))));
  }

  private static X509Certificate issuedBy(X509Certificate authority, X509Certificate member) {
    if (!member.getIssuerX500Principal().equals(authority.getSubjectX500Principal())) {
      throw new ClusterException(
          "it is not from the authority in " + AUTHORITY + ": copy the cluster's whole folder");
    }
    return member;
  }

  private static PrivateKey keyOf(X509Certificate member, PrivateKey key)
      throws GeneralSecurityException {
    Signature signature = Signature.getInstance("SHA256withECDSA");
    signature.initSign(key);
    byte[] signed = signature.sign();
    signature.initVerify(member.getPublicKey());
    if (!signature.verify(signed)) {
      throw new ClusterException(
          "it is not the key of " + CERTIFICATE + ": copy the cluster's whole folder");
    }
    return key;
  }

  private interface Loader<T> {
    T load(Path file) throws IOException, GeneralSecurityException;
  }

  private static <T> T load(Path file, Loader<T> loader) {
    try {
      return loader.load(file);
    } catch (NoSuchFileException e) {
      throw new ClusterException(file + " is missing: copy the cluster's whole folder", e);
    } catch (CharacterCodingException e) {
      throw new ClusterException(file + " is not UTF-8 text: save it as that", e);
    } catch (ClusterException e) {
      throw new ClusterException(file + ": " + e.getMessage(), e);
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      throw new ClusterException("cannot read " + file + ": " + e, e);
    }
  }

  public static X509Certificate certificate(Path file)
      throws IOException, GeneralSecurityException {
    X509Certificate certificate =
        (X509Certificate)
            CertificateFactory.getInstance("X.509")
                .generateCertificate(new ByteArrayInputStream(pem(file)));
    certificate.checkValidity();
    return certificate;
  }

  public static PrivateKey key(Path file) throws IOException, GeneralSecurityException {
    return KeyFactory.getInstance("EC").generatePrivate(new PKCS8EncodedKeySpec(pem(file)));
  }

  private static byte[] pem(Path file) throws IOException {
    return Base64.getMimeDecoder()
        .decode(Files.readString(file).replaceAll("-----[A-Z ]+-----", ""));
  }

  /** It trusts the cluster's authority and no other. */
  private static SSLContext tls(X509Certificate authority, X509Certificate member, PrivateKey key)
      throws IOException, GeneralSecurityException {
    // The store never leaves memory, and the default kind takes long to protect a key.
    char[] password = "none".toCharArray();
    KeyStore own = KeyStore.getInstance("JKS");
    own.load(null, password);
    own.setKeyEntry("member", key, password, new Certificate[] {member, authority});
    KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
    keys.init(own, password);
    KeyStore trusted = KeyStore.getInstance("JKS");
    trusted.load(null, password);
    trusted.setCertificateEntry("authority", authority);
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(trusted);
    SSLContext context = SSLContext.getInstance("TLSv1.3");
    context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    return context;
  }

  /** The addresses, for a message. */
  public String where() {
    return String.join(", ", settings.addresses());
  }
}
