package io.keyline.db2i.host;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.keyline.source.SourceException;
import io.keyline.table.Problem;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;

/** TLS for one sign-on, with the host name check that jt400 leaves out. */
final class TlsSockets extends SSLSocketFactory {
  private final SSLSocketFactory trusted;
  private final boolean verifiesName;

  TlsSockets(HostSettings settings) {
    trusted = trusting(settings);
    verifiesName = settings.verifiesName();
  }

  private static SSLSocketFactory trusting(HostSettings settings) {
    try {
      if (settings.trustStore().isEmpty()) {
        return SSLContext.getDefault().getSocketFactory();
      }
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(load(Path.of(settings.trustStore()), settings.trustStorePassword()));
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, trust.getTrustManagers(), null);
      return context.getSocketFactory();
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      throw SourceException.fatal(
          new Problem(
              HostSettings.TRUST_STORE,
              "The trust store " + settings.trustStore() + " cannot be read: " + e + ".",
              "Name a PEM, PKCS12 or JKS file that every worker has, and check "
                  + HostSettings.TRUST_STORE_PASSWORD
                  + "."),
          e);
    }
  }

  private static KeyStore load(Path file, String password)
      throws IOException, GeneralSecurityException {
    KeyStore store;
    if (Files.readString(file, ISO_8859_1).contains("-----BEGIN CERTIFICATE-----")) {
      store = KeyStore.getInstance("PKCS12");
      store.load(null, null);
      try (InputStream in = Files.newInputStream(file)) {
        for (Certificate next : CertificateFactory.getInstance("X.509").generateCertificates(in)) {
          store.setCertificateEntry("ca" + store.size(), next);
        }
      }
    } else {
      store =
          KeyStore.getInstance(file.toFile(), password.isEmpty() ? null : password.toCharArray());
    }
    if (store.size() == 0) {
      throw new IOException("it shows no certificate");
    }
    return store;
  }

  @Override
  public Socket createSocket(Socket plain, String host, int port, boolean autoClose)
      throws IOException {
    if (isForConnectionServer()) {
      plain.close();
      throw new ConnectException("The host connection server is not used");
    }
    SSLSocket socket = (SSLSocket) trusted.createSocket(plain, host, port, autoClose);
    if (verifiesName) {
      SSLParameters parameters = socket.getSSLParameters();
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
      socket.setSSLParameters(parameters);
    }
    return socket;
  }

  /**
   * Under TLS, jt400 first tries a fourth server on port 9480, and waits where a firewall drops
   * that port. It has no switch for this, but goes on by the usual servers if it is refused.
   */
  private static boolean isForConnectionServer() {
    return StackWalker.getInstance()
        .walk(frames -> frames.limit(8).anyMatch(f -> f.getMethodName().equals("hostcnnConnect")));
  }

  @Override
  public String[] getDefaultCipherSuites() {
    return trusted.getDefaultCipherSuites();
  }

  @Override
  public String[] getSupportedCipherSuites() {
    return trusted.getSupportedCipherSuites();
  }

  @Override
  public Socket createSocket(String host, int port) throws IOException {
    return createSocket(new Socket(host, port), host, port, true);
  }

  @Override
  public Socket createSocket(String host, int port, InetAddress local, int localPort)
      throws IOException {
    return createSocket(new Socket(host, port, local, localPort), host, port, true);
  }

  @Override
  public Socket createSocket(InetAddress host, int port) throws IOException {
    return createSocket(new Socket(host, port), host.getHostName(), port, true);
  }

  @Override
  public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort)
      throws IOException {
    return createSocket(new Socket(host, port, local, localPort), host.getHostName(), port, true);
  }
}
