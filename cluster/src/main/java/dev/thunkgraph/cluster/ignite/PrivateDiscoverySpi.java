package dev.thunkgraph.cluster.ignite;

import java.util.Map;
import org.apache.ignite.internal.IgniteNodeAttributes;
import org.apache.ignite.lang.IgniteProductVersion;
import org.apache.ignite.spi.discovery.tcp.TcpDiscoverySpi;

/**
 * Discovery that tells the other members nothing of this process's JVM arguments, system properties
 * or environment, since these may hold secrets.
 *
 * <p>Ignite copies them into the node's attributes, which every member receives. No setting leaves
 * out the arguments, or the properties and variables that Ignite picks by the start of their names.
 */
final class PrivateDiscoverySpi extends TcpDiscoverySpi {
  @Override
  public void setNodeAttributes(Map<String, Object> attributes, IgniteProductVersion version) {
    attributes.remove(IgniteNodeAttributes.ATTR_JVM_ARGS);
    attributes.remove(IgniteNodeAttributes.ATTR_USER_NAME);
    attributes.remove(IgniteNodeAttributes.ATTR_JMX_PORT);
    Map<String, ?> own = ignite.configuration().getUserAttributes();
    attributes.keySet().removeIf(name -> !own.containsKey(name) && isPropertyOrVariable(name));
    super.setNodeAttributes(attributes, version);
  }

  private static boolean isPropertyOrVariable(String name) {
    return System.getProperty(name) != null || System.getenv(name) != null;
  }
}
