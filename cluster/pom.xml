<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.thunkgraph</groupId>
    <artifactId>thunkgraph</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>thunkgraph-cluster</artifactId>
  <description>The same engine on many machines</description>

  <properties>
    <!-- Its tests mostly wait for workers. -->
    <forkCount>2</forkCount>
    <tests.options>"@${maven.multiModuleProjectDirectory}/bin/cluster.options" "@${maven.multiModuleProjectDirectory}/bin/run.options" "@${project.basedir}/src/test/jvm.options"</tests.options>
  </properties>

  <dependencies>
    <dependency>
      <groupId>com.github.ben-manes.caffeine</groupId>
      <artifactId>caffeine</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.thunkgraph</groupId>
      <artifactId>thunkgraph-commands</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.thunkgraph</groupId>
      <artifactId>thunkgraph-reactors</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.ignite</groupId>
      <artifactId>ignite-core</artifactId>
      <version>2.18.0</version>
    </dependency>
    <dependency>
      <groupId>dev.thunkgraph</groupId>
      <artifactId>thunkgraph-testing</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
        <filtering>true</filtering>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-compile</id>
            <configuration>
              <compilerArgs combine.children="append">
                <!-- Ignite's jars share packages, so they cannot be modules. -->
                <arg>--add-reads=dev.thunkgraph.cluster=ALL-UNNAMED</arg>
              </compilerArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
        <configuration>
          <additionalOptions>--add-reads=dev.thunkgraph.cluster=ALL-UNNAMED</additionalOptions>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
