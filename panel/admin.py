from django.contrib import admin

admin.site.site_header = admin.site.site_title = "Superagent"
