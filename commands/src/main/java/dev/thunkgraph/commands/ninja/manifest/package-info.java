/**
 * Reads ninja's file formats: manifests, dyndep files and depfiles.
 *
 * <p>May use: no other package of this module.
 */
@NullMarked
package dev.thunkgraph.commands.ninja.manifest;

import org.jspecify.annotations.NullMarked;
