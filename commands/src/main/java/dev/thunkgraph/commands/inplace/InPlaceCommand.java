package dev.thunkgraph.commands.inplace;

import java.util.List;

/**
 * The key of a command that runs in place, before its trace. Paths are absolute, and only their
 * last name may be a link.
 *
 * @param folder where it starts, and beneath which its changes can be replayed
 * @param outputs what it must make, in that folder or elsewhere
 * @param discarded files that its caller removes afterwards, so that they need not be stored
 * @param inputs the digest of the files that it is said to depend on, whether it reads them or not
 * @param environment see {@link UserEnvironment#digest}
 */
public record InPlaceCommand(
    String script,
    String folder,
    List<String> outputs,
    List<String> discarded,
    String inputs,
    String environment) {}
