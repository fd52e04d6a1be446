/**
 * The resident server, a JVM that runs command lines for {@code bin/thunk}, so that they need not
 * start one. {@code bin/server.sh} is its client, and describes the protocol.
 *
 * <p>A server runs one call at a time, and for that time the whole process takes over the client's
 * folder, environment, umask and output streams. So no other code has to know of it. What a process
 * cannot take over, such as groups and limits, must be equal, or the client gets another server.
 *
 * <p>May use: {@code cli.shared}.
 */
@NullMarked
package dev.thunkgraph.cli.server;

import org.jspecify.annotations.NullMarked;
