<!DOCTYPE html>
<title>${site.name}</title>
<ul>
<#list content as link>
<li><a href="${link.file}">${link.title}</a>
</#list>
</ul>
