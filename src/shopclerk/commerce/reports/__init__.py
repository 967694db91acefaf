"""Reports for staff: kept for the portal, and e-mailed to the addresses in `shop.toml`."""

from .prose import report_html
from .service import REPORT_TEMPLATES, Draft, Report, ReportOrigin, Reports, count_reports
