<!DOCTYPE html>
<title>${content.link.title} - ${site.name}</title>
<nav><#list site.menu as text, address><a href="${address}">${text}</a><#sep> | </#list></nav>
${content.html?no_esc}
