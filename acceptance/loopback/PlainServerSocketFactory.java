package fitnesse.socketservice;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;

/**
 * Goes before FitNesse's jar on the class path. Its SLiM server and the inner wiki of its tests
 * run any code that they are sent, and would otherwise listen on every interface.
 */
public class PlainServerSocketFactory implements ServerSocketFactory {
  @Override
  public ServerSocket createServerSocket(int port) throws IOException {
    return createLocalOnlyServerSocket(port);
  }

  @Override
  public ServerSocket createLocalOnlyServerSocket(int port) throws IOException {
    return new ServerSocket(port, 0, InetAddress.getLoopbackAddress());
  }
}
